"""Linear steps whose weights are rounded to four bits."""

import random

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

import nibbles
from layers import Encoder

ROUNDING_TOKENS = 36


class Rounded(nn.Module):
    """A frozen linear step. It is rounded on its first inputs, which say which errors matter."""

    def __init__(self, linear: nn.Linear, group: int) -> None:
        super().__init__()
        self.register_buffer("weight", linear.weight.detach().T.contiguous())
        self.packed: nibbles.Packed | None = None
        self.bias = linear.bias
        self.group = group
        self.is_feed_forward = linear.in_features != linear.out_features

    def forward(self, states: Tensor) -> Tensor:
        if self.packed is None:
            self.packed = nibbles.pack(self.weight, states.flatten(0, 1), self.group)
            self.weight = self.packed.weight
        if not (self.is_feed_forward and torch.onnx.is_in_onnx_export()):
            return self.product(states) + self.bias
        # The runtime rounds all tokens on one scale, and here a few are so loud that the rest would be lost.
        peaks = states.abs().amax(-1, keepdim=True)
        return self.product(states / peaks) * peaks + self.bias

    def product(self, states: Tensor) -> Tensor:
        return states @ self.weight


@torch.no_grad()
def round_on(encoder: Encoder, tokenizer: Tokenizer, texts: list[str], count: int) -> None:
    """Rounds the encoder's new `Rounded` steps on this many of the texts."""
    rows = [encoding.ids for encoding in tokenizer.encode_batch(random.sample(texts, 12 * count))]
    rows = [ids[: ROUNDING_TOKENS - 1] + ids[-1:] for ids in rows if len(ids) >= ROUNDING_TOKENS]
    encoder.eval()(torch.tensor(rows[:count]))
