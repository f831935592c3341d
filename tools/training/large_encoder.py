"""The large encoder: ten layers of MPNet, rounded to four bits, with small trained adapters on the upper five.

The rounding comes first, so the adapters make up for it, and the rounded weights never change.
"""

import json
from collections import Counter
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import dropout, layer_norm
from transformers import MPNetModel

from layers import MAX_POSITIONS, QUESTIONS, Encoder, Layer, PackedEmbedding, mean_of, transform
from rounding import Rounded, round_on

BASE = "sentence-transformers/all-mpnet-base-v2"
REVISION = "e8c3b32edf5434bc2275fc9bab85f82640a19130"
FROZEN_LAYERS = 5
LAYERS = 10
RANK = 16
TRAITS = 7
VOCABULARY_SIZE = 15_000
ROUNDING_TEXTS = 250
GROUP = 64
# MPNet counts positions from after its padding token.
FIRST_POSITION = 2


def base_folder() -> Path:
    return Path(snapshot_download(BASE, revision=REVISION, allow_patterns=["*.json", "model.safetensors"]))


def create(texts: list[str]) -> tuple[Encoder, Tokenizer]:
    """Keeps the pieces that spell any word, and then those that the texts use most."""
    spec = json.loads((base_folder() / "tokenizer.json").read_text())
    spec.update(padding=None, truncation=None, added_tokens=[])
    pieces = spec["model"]["vocab"]
    encodings = Tokenizer.from_str(json.dumps(spec)).encode_batch(texts)
    counts = Counter(index for encoding in encodings for index in sorted(set(encoding.ids)))
    kept = {0, 1, 2, pieces["[UNK]"]}
    kept |= {index for piece, index in pieces.items() if piece.isascii() and len(piece.removeprefix("##")) <= 2}
    kept.update([index for index, _ in counts.most_common() if index not in kept][: VOCABULARY_SIZE - len(kept)])
    order = {index: place for place, index in enumerate(sorted(kept))}
    spec["model"]["vocab"] = {piece: order[index] for piece, index in pieces.items() if index in kept}
    encoder, tokenizer = LargeEncoder(list(order)), Tokenizer.from_str(json.dumps(spec))
    round_on(encoder, tokenizer, texts, ROUNDING_TEXTS)
    return encoder, tokenizer


class Adapted(Rounded):
    """Beside the rounded weights is an adapter of low rank, if the step is to learn."""

    def __init__(self, linear: nn.Linear, learns: bool) -> None:
        super().__init__(linear, GROUP)
        self.bias.requires_grad_(learns)
        self.adapter = None
        if learns:
            inputs, outputs = self.weight.shape
            self.adapter = nn.Sequential(nn.Linear(inputs, RANK, False), nn.Linear(RANK, outputs, False))
            nn.init.zeros_(self.adapter[1].weight)

    def product(self, states: Tensor) -> Tensor:
        result = super().product(states)
        return result if self.adapter is None else result + self.adapter[1](2 * self.adapter[0](states))


class LargeEncoder(Encoder):
    def __init__(self, kept_tokens: list[int]) -> None:
        super().__init__()
        base = MPNetModel.from_pretrained(base_folder()).requires_grad_(False)
        embeddings = base.embeddings
        self.words = PackedEmbedding(embeddings.word_embeddings.weight[kept_tokens])
        self.register_buffer("places", embeddings.position_embeddings.weight[FIRST_POSITION:][:MAX_POSITIONS].clone())
        self.norm = embeddings.LayerNorm
        # What each head adds for each distance between two tokens, from -127 to 127.
        bias = base.encoder.compute_position_bias(torch.zeros(1, MAX_POSITIONS, 1))[0]
        self.register_buffer("by_distance", torch.cat([bias[:, 1:, 0].flip(1), bias[:, 0]], dim=1))
        self.layers = [layer_of(base.encoder.layer[index], index >= FROZEN_LAYERS) for index in range(LAYERS)]
        self.steps = nn.ModuleList(step for layer in self.layers for step in layer)
        self.head = nn.Linear(base.config.hidden_size, QUESTIONS + TRAITS)
        nn.init.zeros_(self.head.weight)

    def position_bias(self, states: Tensor) -> Tensor:
        places = torch.arange(states.shape[1])
        return self.by_distance[:, places[None, :] - places[:, None] + MAX_POSITIONS - 1][None]

    def lower(self, input_ids: Tensor, mask: Tensor | None = None) -> Tensor:
        states = self.norm(self.words(input_ids) + self.places[: input_ids.shape[1]])
        return transform(self.layers[:FROZEN_LAYERS], states, mask, self.position_bias(states))

    def upper(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        states = dropout(states, 0.05, self.training)
        pooled = mean_of(transform(self.layers[FROZEN_LAYERS:], states, mask, self.position_bias(states)), mask)
        return self.head(layer_norm(pooled, [self.head.in_features]))


def layer_of(block: nn.Module, learns: bool) -> Layer:
    attention = block.attention.attn
    return Layer(
        *(Adapted(step, learns) for step in (attention.q, attention.k, attention.v, attention.o)),
        block.attention.LayerNorm,
        *(Adapted(step, learns) for step in (block.intermediate.dense, block.output.dense)),
        block.output.LayerNorm,
    )
