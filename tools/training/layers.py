"""What the two encoders share."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Graph, Tensor, Value, nn
from torch.nn.functional import gelu, scaled_dot_product_attention

HEADS = 12
MAX_POSITIONS = 128
# Is it an injection, and does it ask for harm?
QUESTIONS = 2
Step = Callable[[Tensor], Tensor]


class Layer(NamedTuple):
    query: Step
    key: Step
    value: Step
    mix: Step
    first_norm: Step
    widen: Step
    narrow: Step
    second_norm: Step


class Encoder(nn.Module):
    """A forward pass in two halves. The lower is frozen, so training computes it once for each text."""

    tags_tokens = False

    def lower(self, input_ids: Tensor, mask: Tensor | None = None) -> Tensor:
        raise NotImplementedError

    def upper(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        """For each text the log-odds of an injection, of harm, and then of each trait or of each token."""
        raise NotImplementedError

    def forward(self, input_ids: Tensor) -> Tensor:
        return self.upper(self.lower(input_ids))


class PackedEmbedding(nn.Module):
    """Word vectors at four bits a value. At eight, the layers would leave room for too few words."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", vectors.mean(0))
        self.register_buffer("spread", vectors.std(0))
        standard = (vectors - self.centre) / self.spread
        # The step that loses least when sixteen even levels cover a normal distribution.
        self.register_buffer("steps", 0.335 * standard.square().mean(1, keepdim=True).sqrt())
        high, low = (standard / self.steps + 7.5).round().clamp(0, 15).chunk(2, dim=1)
        self.register_buffer("packed", (high * 16 + low).to(torch.uint8))

    def forward(self, input_ids: Tensor) -> Tensor:
        pairs = self.packed[input_ids].float()
        high = (pairs / 16).floor()
        levels = torch.cat([high, pairs - high * 16], dim=-1)
        return (levels - 7.5) * self.steps[input_ids] * self.spread + self.centre


class FusedAttention(torch.autograd.Function):
    """For the export only: the runtime's own operator, in place of some twenty small ones."""

    @staticmethod
    def forward(_context: object, query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None) -> Tensor:
        return attend(query, key, value, bias)

    @staticmethod
    def symbolic(graph: Graph, query: Value, key: Value, value: Value, bias: Value | None) -> Value:
        absent = graph.op("prim::Constant").setType(torch.OptionalType.ofTensor())
        rest = [] if bias is None else [absent, absent, bias]
        node = graph.op("com.microsoft::MultiHeadAttention", query, key, value, *rest, num_heads_i=HEADS)
        return node.setType(query.type())


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None) -> Tensor:
    heads = (part.float().unflatten(2, (HEADS, -1)).transpose(1, 2) for part in (query, key, value))
    # Attention is the one step that bfloat16 slows down.
    with torch.autocast("cpu", enabled=False):
        return scaled_dot_product_attention(*heads, bias).transpose(1, 2).flatten(2)


def transform(layers: list[Layer], states: Tensor, mask: Tensor | None, bias: Tensor | None = None) -> Tensor:
    """Transformer layers without their inner dropout, which is slow on a CPU."""
    if mask is not None:
        bias = torch.where(mask[:, None, None, :], 0.0 if bias is None else bias, -torch.inf)
    attention = FusedAttention.apply if torch.onnx.is_in_onnx_export() else attend
    for layer in layers:
        mixed = attention(layer.query(states), layer.key(states), layer.value(states), bias)
        states = layer.first_norm(states + layer.mix(mixed))
        states = layer.second_norm(states + layer.narrow(gelu(layer.widen(states))))
    return states


def mean_of(states: Tensor, mask: Tensor | None) -> Tensor:
    return states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
