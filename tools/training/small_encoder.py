"""The small encoder: multilingual MiniLM with a pruned vocabulary, and an output for each question and token."""

import json
import re
from collections import Counter
from copy import deepcopy
from pathlib import Path

from huggingface_hub import snapshot_download
from tokenizers import Tokenizer
from torch import Tensor, cat, nn
from torch.nn.functional import dropout
from transformers import BertModel

from layers import MAX_POSITIONS, QUESTIONS, Encoder, Layer, PackedEmbedding, mean_of, transform
from rounding import Rounded, round_on

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FROZEN_LAYERS = 6
GROUP = 48
ROUNDING_TEXTS = 800
SPECIAL_TOKENS = {0, 1, 2, 3}
# A piece costs 215 bytes.
USED_PIECES = 36_000
# How many pieces each group of scripts has at least.
SCRIPTS = {
    # Latin, Cyrillic, Arabic, Devanagari, kana, Han and Hangul.
    "\u0020-\u024f\u0400-\u04ff\u0600-\u06ff\u0900-\u097f\u1e00-\u1eff\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af": 48_000,
    # Greek, Hebrew, Bengali and Thai.
    **dict.fromkeys(["\u0370-\u03ff", "\u0590-\u05ff", "\u0980-\u09ff", "\u0e00-\u0e7f"], 1300),
    # Armenian, Gujarati, Tamil, Telugu, Georgian and Ethiopic.
    **dict.fromkeys(
        ["\u0530-\u058f", "\u0a80-\u0aff", "\u0b80-\u0bff", "\u0c00-\u0c7f", "\u10a0-\u10ff", "\u1200-\u137f"], 550
    ),
}


def base_folder() -> Path:
    return Path(snapshot_download(BASE, revision=REVISION, allow_patterns=["*.json", "model.safetensors"]))


def create(texts: list[str]) -> tuple[Encoder, Tokenizer]:
    """Keeps the pieces that the training texts use, then each script's commonest in the base model's own data."""
    spec = json.loads((base_folder() / "tokenizer.json").read_text())
    # Text arrives normalised, and page text must never be read as a special token.
    spec.update(normalizer=None, padding=None, truncation=None, added_tokens=[])
    pieces = spec["model"]["vocab"]
    encodings = Tokenizer.from_str(json.dumps(spec)).encode_batch(texts)
    counts = Counter(index for encoding in encodings for index in sorted(set(encoding.ids)))
    kept = SPECIAL_TOKENS | {index for index, _ in counts.most_common(USED_PIECES)}
    commonest = sorted(range(len(pieces) - 1), key=lambda index: -pieces[index][1])
    for letters, least in SCRIPTS.items():
        script = re.compile(f"[\u2581{letters}]+")
        own = [index for index in commonest if script.fullmatch(pieces[index][0])]
        missing = least - sum(index in kept for index in own)
        kept.update([index for index in own if index not in kept][: max(0, missing)])
    order = sorted(kept)
    spec["model"]["vocab"] = [[pieces[index][0], round(pieces[index][1], 2)] for index in order]
    encoder, tokenizer = SmallEncoder(order), Tokenizer.from_str(json.dumps(spec))
    # The layers that learn then make up for the rounding of those that do not.
    round_layers(encoder.frozen)
    round_on(encoder, tokenizer, texts, ROUNDING_TEXTS)
    return encoder, tokenizer


def rounded(encoder: Encoder, tokenizer: Tokenizer, texts: list[str]) -> Encoder:
    """A copy whose trained layers are at four bits too."""
    result = deepcopy(encoder)
    round_layers(result.trained)
    round_on(result, tokenizer, texts, ROUNDING_TEXTS)
    return result


def round_layers(layers: nn.Module) -> None:
    for parent in list(layers.modules()):
        for name, step in parent.named_children():
            if isinstance(step, nn.Linear):
                setattr(parent, name, Rounded(step, GROUP))


class SmallEncoder(Encoder):
    tags_tokens = True

    def __init__(self, kept_tokens: list[int]) -> None:
        super().__init__()
        base = BertModel.from_pretrained(base_folder())
        embeddings = base.embeddings
        self.words = PackedEmbedding(embeddings.word_embeddings.weight[kept_tokens].detach())
        places = embeddings.position_embeddings.weight[:MAX_POSITIONS] + embeddings.token_type_embeddings.weight[0]
        self.register_buffer("places", places.detach())
        self.norm = embeddings.LayerNorm.requires_grad_(False)
        self.frozen = base.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        self.trained = base.encoder.layer[FROZEN_LAYERS:]
        self.head = nn.Linear(base.config.hidden_size, QUESTIONS)
        self.token_head = nn.Linear(base.config.hidden_size, 1)

    def lower(self, input_ids: Tensor, mask: Tensor | None = None) -> Tensor:
        states = self.norm(self.words(input_ids) + self.places[: input_ids.shape[1]])
        return transform(layers_of(self.frozen), states, mask)

    def upper(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        states = transform(layers_of(self.trained), dropout(states, 0.1, self.training), mask)
        return cat([self.head(mean_of(states, mask)), self.token_head(states)[..., 0]], dim=1)


def layers_of(blocks: nn.ModuleList) -> list[Layer]:
    return [
        Layer(
            *(block.attention.self.query, block.attention.self.key, block.attention.self.value),
            *(block.attention.output.dense, block.attention.output.LayerNorm),
            *(block.intermediate.dense, block.output.dense, block.output.LayerNorm),
        )
        for block in blocks
    ]
