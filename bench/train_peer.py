"""The PyTorch side of the training benchmark, driven by bench/train.

The first line of input is the job. Each further line asks for one pass over
its windows, and is answered with the seconds that the pass took.
"""

import json
import sys
import time

import torch
import transformers
from peer import Batch, Peer, Window


def sorted_batches(windows: list[Window], token_budget: int) -> list[list[Window]]:
    """Group windows of like length, so that little padding is computed."""
    batches: list[list[Window]] = [[]]
    for window in sorted(windows, key=lambda w: len(w["Tokens"])):
        if (len(batches[-1]) + 1) * len(window["Tokens"]) > token_budget:
            batches.append([])
        batches[-1].append(window)
    return batches


def main() -> None:
    job = json.loads(sys.stdin.readline())
    torch.set_num_threads(job["Threads"])
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    peer = Peer(job["Base"], job["Revision"], job["LearningRate"])
    batches = sorted_batches(job["Windows"], job["TokenBudget"])
    steps_per_batch = sum(window["Scored"] for window in job["Windows"]) / len(batches)
    print(f"PyTorch {torch.__version__}, transformers {transformers.__version__}", file=sys.stderr)
    for _ in sys.stdin:
        started = time.perf_counter()
        for windows in batches:
            peer.update(Batch(windows), steps_per_batch)
        print(time.perf_counter() - started, flush=True)


if __name__ == "__main__":
    main()
