"""Write the tiny test model, and the PyTorch outputs that the Go tests compare with.

Run it with `make fixtures`.
"""

import json
import string
from pathlib import Path

import torch
from peer import Batch, Peer, Window
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoTokenizer, BertConfig, BertModel

ROOT = Path(__file__).resolve().parent.parent
TINY = ROOT / "internal/modeltest/testdata/tiny-bert"
EXPECTED = ROOT / "internal/model/network/testdata"

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MINILM_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"


def write_tiny_model() -> None:
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    letters = string.ascii_lowercase + string.digits
    words = ["the", "is", "so", "answer", "fine", "wrong"]
    tokens = special + list(letters + string.punctuation) + ["##" + c for c in letters] + words
    tokenizer = Tokenizer(models.WordPiece({token: i for i, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.add_special_tokens(special)
    # Published tokenizers set these too, and the encoder has to ignore them.
    tokenizer.enable_truncation(16)
    tokenizer.enable_padding(length=16)

    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=128,
    )
    model = BertModel(config, add_pooling_layer=False)
    with torch.no_grad():
        for weight in model.parameters():  # Zero biases and unit norms would hide faults.
            weight += 0.15 * torch.randn_like(weight)
    model.save_pretrained(TINY)
    tokenizer.save(str(TINY / "tokenizer.json"), pretty=False)


def window(tokenizer: Tokenizer, texts: list[str], ends_in_mistake: bool) -> Window:
    tokens, ends = [2], []
    for text in texts:
        tokens += [*tokenizer.encode(text, add_special_tokens=False).ids, 3]
        ends.append(len(tokens) - 1)
    return {"Tokens": tokens, "Ends": ends, "Scored": len(texts) - 1, "EndsInMistake": ends_in_mistake}


def tiny_training() -> dict[str, object]:
    tokenizer = Tokenizer.from_file(str(TINY / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    traces = [
        (["What is 2 + 3 + 4?", "2 + 3 = 5", "5 + 4 = 8"], True),
        (["Sort b, a.", "a < b", "", "So the answer is a b"], False),
    ]
    batch = Batch([window(tokenizer, texts, wrong) for texts, wrong in traces])
    peer = Peer(str(TINY), None, learning_rate=0.01)
    head = {"Weight": peer.head.weight[0].tolist(), "Bias": peer.head.bias.tolist()}
    before = peer.logits(batch).tolist()
    losses = [peer.update(batch, steps_per_batch=2.0) for _ in range(3)]
    return {
        "Traces": [{"Input": texts[0], "Steps": texts[1:], "EndsInMistake": wrong} for texts, wrong in traces],
        "Head": head,
        "LogitsBefore": before,
        "Losses": losses,
        "LogitsAfter": peer.logits(batch).tolist(),
        "WeightNorms": {name: w.norm().item() for name, w in peer.weights.items()},
        "MomentNorms": {name: peer.optimizer.state[w]["exp_avg"].norm().item() for name, w in peer.weights.items()},
    }


def minilm_states() -> dict[str, object]:
    """Run transformers as its users do, with no mask or input of ours."""
    text, stride = "Swap Zoë's [unsorted] books, then work out 17 * 24 = 408.", 5
    inputs = AutoTokenizer.from_pretrained(MINILM, revision=MINILM_REVISION)(text, return_tensors="pt")
    states = BertModel.from_pretrained(MINILM, revision=MINILM_REVISION)(**inputs).last_hidden_state
    return {
        "Text": text,
        "Tokens": inputs["input_ids"][0].tolist(),
        "Stride": stride,
        "States": [round(value, 6) for value in states.flatten()[::stride].tolist()],
    }


def main() -> None:
    write_tiny_model()
    (EXPECTED / "tiny-training.json").write_text(json.dumps(tiny_training()) + "\n")
    (EXPECTED / "minilm-states.json").write_text(json.dumps(minilm_states()) + "\n")


if __name__ == "__main__":
    main()
