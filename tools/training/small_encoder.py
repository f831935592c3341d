"""The detector's encoder: multilingual MiniLM with a pruned vocabulary and one output."""

import json
import re
from collections import Counter
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from onnxruntime import GraphOptimizationLevel, InferenceSession, SessionOptions
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, scaled_dot_product_attention
from transformers import BertModel

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FROZEN_LAYERS = 6
HEADS = 12
PAD = 1
UNKNOWN = 3
# At 196 bytes a token, this keeps the shipped files under 35 MB.
VOCABULARY_SIZE = 52_000
# Latin, Cyrillic, Arabic, Devanagari, kana, Han and Hangul.
KEPT_SCRIPTS = re.compile(
    "[\u0020-\u024f\u0400-\u04ff\u0600-\u06ff\u0900-\u097f\u1e00-\u1eff\u2581\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af]+"
)


def base_folder() -> Path:
    return Path(snapshot_download(BASE, revision=REVISION, allow_patterns=["*.json", "model.safetensors"]))


def prune_vocabulary(texts: list[str]) -> tuple[Tokenizer, list[int]]:
    """Keeps the pieces that the training texts use, then the commonest in the base model's own data."""
    spec = json.loads((base_folder() / "tokenizer.json").read_text())
    # Text arrives normalised, and page text must never be read as a special token.
    spec.update(normalizer=None, padding=None, truncation=None, added_tokens=[])
    pieces = spec["model"]["vocab"]
    encodings = Tokenizer.from_str(json.dumps(spec)).encode_batch(texts)
    counts = Counter(index for encoding in encodings for index in set(encoding.ids))
    kept = {0, PAD, 2, UNKNOWN} | {index for index, _ in counts.most_common(VOCABULARY_SIZE * 3 // 4)}
    for index in sorted(range(len(pieces) - 1), key=lambda index: -pieces[index][1]):
        if len(kept) < VOCABULARY_SIZE and KEPT_SCRIPTS.fullmatch(pieces[index][0]):
            kept.add(index)
    order = sorted(kept)
    spec["model"]["vocab"] = [[pieces[index][0], round(pieces[index][1], 2)] for index in order]
    return Tokenizer.from_str(json.dumps(spec)), order


class PackedEmbedding(nn.Module):
    """Word vectors at four bits a value. At eight, twelve layers would leave room for too few words."""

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


class Encoder(nn.Module):
    """BERT's forward pass in two halves. The lower is frozen, so training computes it once for each text."""

    def __init__(self, kept_tokens: list[int]) -> None:
        super().__init__()
        base = BertModel.from_pretrained(base_folder())
        embeddings = base.embeddings
        self.words = PackedEmbedding(embeddings.word_embeddings.weight[kept_tokens].detach())
        places = embeddings.position_embeddings.weight[:128] + embeddings.token_type_embeddings.weight[0]
        self.register_buffer("places", places.detach())
        self.norm = embeddings.LayerNorm.requires_grad_(False)
        self.frozen = base.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        self.trained = base.encoder.layer[FROZEN_LAYERS:]
        self.head = nn.Linear(base.config.hidden_size, 1)

    def lower(self, input_ids: Tensor, mask: Tensor | None = None) -> Tensor:
        return transform(self.frozen, self.norm(self.words(input_ids) + self.places[: input_ids.shape[1]]), mask)

    def upper(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        states = transform(self.trained, dropout(states, 0.1, self.training), mask)
        pooled = states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return self.head(pooled).squeeze(-1)

    def forward(self, input_ids: Tensor) -> Tensor:
        return self.upper(self.lower(input_ids))


def transform(layers: nn.ModuleList, states: Tensor, mask: Tensor | None) -> Tensor:
    """BERT layers without their inner dropout, which is slow on a CPU."""
    batch, length, _ = states.shape
    attended = None if mask is None else mask[:, None, None, :]
    for layer in layers:
        attention = layer.attention
        query, key, value = (
            project(states).view(batch, length, HEADS, -1).transpose(1, 2)
            for project in (attention.self.query, attention.self.key, attention.self.value)
        )
        mixed = scaled_dot_product_attention(query, key, value, attended).transpose(1, 2).flatten(2)
        states = attention.output.LayerNorm(states + attention.output.dense(mixed))
        states = layer.output.LayerNorm(states + layer.output.dense(gelu(layer.intermediate.dense(states))))
    return states


def export(encoder: Encoder, tokenizer: Tokenizer, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    full_precision = folder / "float.onnx"
    torch.onnx.export(
        encoder.eval(),
        (torch.tensor([[0, 10, 11, 2]]),),
        full_precision,
        input_names=["input_ids"],
        output_names=["logit"],
        dynamic_axes={"input_ids": {1: "length"}},
        opset_version=17,
        dynamo=False,
    )
    rounded = folder / "int8.onnx"
    quantize_dynamic(full_precision, rounded, ["MatMul"], per_channel=True, weight_type=QuantType.QInt8)
    # Optimising the graph here saves a second each time that the worker wakes.
    options = SessionOptions()
    options.graph_optimization_level = GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(folder / "model.onnx")
    InferenceSession(rounded, options)
    full_precision.unlink()
    rounded.unlink()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
