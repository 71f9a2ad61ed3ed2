"""Misstep's classifier and update, written for PyTorch and transformers."""

from collections.abc import Sequence
from typing import TypedDict

import torch
from transformers import BertModel


class Window(TypedDict):
    """One window, as Misstep's encoder cuts it."""

    Tokens: list[int]
    Ends: list[int]
    Scored: int
    EndsInMistake: bool


class Batch:
    """Windows padded to the longest, one a row."""

    def __init__(self, windows: Sequence[Window]) -> None:
        length = max(len(window["Tokens"]) for window in windows)
        self.tokens = torch.tensor([w["Tokens"] + [0] * (length - len(w["Tokens"])) for w in windows])
        # Padding falls in a segment after the last, so no real token sees it.
        segments = torch.stack([torch.bucketize(torch.arange(length), torch.tensor(w["Ends"])) for w in windows])
        self.types = segments.clamp(max=1)
        self.mask = segments[:, None, :, None] >= segments[:, None, None, :]
        self.rows = [row for row, w in enumerate(windows) for _ in range(w["Scored"])]
        self.reads = [end for w in windows for end in w["Ends"][-w["Scored"] :]]
        self.labels = torch.tensor(
            [float(w["EndsInMistake"] and step == w["Scored"] - 1) for w in windows for step in range(w["Scored"])]
        )


class Peer:
    """A BertModel with a step head, trained by AdamW with clipping and no dropout."""

    def __init__(self, base: str, revision: str | None, learning_rate: float) -> None:
        self.bert = BertModel.from_pretrained(
            base,
            revision=revision,
            add_pooling_layer=False,
            attn_implementation="sdpa",
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        ).train()
        self.head = torch.nn.Linear(self.bert.config.hidden_size, 1)
        self.weights = dict(self.bert.named_parameters()) | dict(self.head.named_parameters("step_head"))
        groups = [
            {"params": [w for w in self.weights.values() if w.dim() > 1], "weight_decay": 0.01},
            {"params": [w for w in self.weights.values() if w.dim() == 1], "weight_decay": 0.0},
        ]
        self.optimizer = torch.optim.AdamW(groups, lr=learning_rate, fused=True)

    def logits(self, batch: Batch) -> torch.Tensor:
        output = self.bert(input_ids=batch.tokens, token_type_ids=batch.types, attention_mask=batch.mask)
        return self.head(output.last_hidden_state[batch.rows, batch.reads]).squeeze(-1)

    def update(self, batch: Batch, steps_per_batch: float) -> float:
        """Take one update, and return the mean loss a step before it."""
        loss = torch.nn.functional.binary_cross_entropy_with_logits(self.logits(batch), batch.labels, reduction="sum")
        (loss / steps_per_batch).backward()
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return float(loss.item()) / len(batch.reads)
