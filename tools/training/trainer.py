"""One pass of an encoder over its samples, which goes on from its last checkpoint if it was stopped."""

import random
import time
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus
from torch.nn.utils.rnn import pad_sequence

from layers import QUESTIONS, Encoder
from samples import Sample

MAX_TOKENS = 96
LABEL_SMOOTHING = 0.002
HARM_WEIGHT = 0.6
RANKING_WEIGHT = 0.3
TOKEN_WEIGHT = 2
TRAIT_WEIGHT = 0.4
WARM_UP_STEPS = 40
CHECKPOINT_STEPS = 50
# Twice as fast on a processor that has the instructions, and far slower on any other.
HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


class Trainer:
    def __init__(self, encoder: Encoder, tokenizer: Tokenizer, batch: int) -> None:
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.batch = batch
        self.states: dict[str, Tensor] = {}

    def tokens(self, samples: list[Sample]) -> list[list[int]]:
        encodings = self.tokenizer.encode_batch([sample["text"] for sample in samples])
        return [encoding.ids[:-1][: MAX_TOKENS - 1] + encoding.ids[-1:] for encoding in encodings]

    def batches(self, samples: list[Sample]) -> list[list[Sample]]:
        """Of about one length each, since padding costs as much as text. A pair stays together."""
        keys = [sample.get("pair", sample["text"]) for sample in samples]
        lengths = {key: len(ids) + random.uniform(0, 2) for key, ids in zip(keys, self.tokens(samples), strict=True)}
        order = [samples[index] for index in sorted(range(len(samples)), key=lambda index: lengths[keys[index]])]
        groups = [order[start : start + self.batch] for start in range(0, len(order), self.batch)]
        random.shuffle(groups)
        return groups

    @torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16)
    def logits(self, batch: list[Sample]) -> Tensor:
        new = [sample for sample in batch if sample["text"] not in self.states]
        if new:
            rows = [torch.tensor(ids) for ids in self.tokens(new)]
            with torch.no_grad():
                for sample, row, states in zip(new, rows, self.encoder.lower(*padded(rows)), strict=True):
                    self.states[sample["text"]] = states[: len(row)].half()
        states, mask = padded([self.states[sample["text"]] for sample in batch])
        return self.encoder.upper(states.float(), mask).float()

    def fit(self, samples: list[Sample], learning_rate: float, checkpoint: Path) -> None:
        batches = self.batches(samples)
        trained = {name: weight for name, weight in self.encoder.named_parameters() if weight.requires_grad}
        optimiser = torch.optim.AdamW(trained.values(), fused=True)
        done = 0
        if checkpoint.exists():
            done, weights, moments = torch.load(checkpoint)
            self.encoder.load_state_dict(weights, strict=False)
            optimiser.load_state_dict(moments)
        self.encoder.train()
        started, running = time.time(), 0.5
        for step, batch in list(enumerate(batches, 1))[done:]:
            optimiser.param_groups[0]["lr"] = learning_rate * min(step / WARM_UP_STEPS, 1.02 - step / len(batches))
            logits = self.logits(batch)
            targets = torch.tensor([abs(sample["label"] - LABEL_SMOOTHING) for sample in batch])
            is_whole = torch.tensor([float(not sample.get("isPartial")) for sample in batch])
            loss = binary_cross_entropy_with_logits(logits[:, 0], targets, is_whole)
            others = HARM_WEIGHT * harm_loss(batch, logits[:, 1]) + RANKING_WEIGHT * ranking_loss(batch, logits[:, 0])
            rest = logits[:, QUESTIONS:]
            last = self.token_loss(batch, rest) if self.encoder.tags_tokens else TRAIT_WEIGHT * trait_loss(batch, rest)
            (loss + others + last).backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            running += (loss.item() - running) / 50
            if step % CHECKPOINT_STEPS == 0 or step == len(batches):
                torch.save((step, trained, optimiser.state_dict()), checkpoint.with_suffix(".part"))
                checkpoint.with_suffix(".part").replace(checkpoint)
                print(f"{checkpoint.stem}: step {step}/{len(batches)} loss {running:.3f} {time.time() - started:.0f}s")

    def token_loss(self, batch: list[Sample], logits: Tensor) -> Tensor:
        known = [index for index, sample in enumerate(batch) if "inside" in sample]
        if not known:
            return torch.zeros(())
        losses = []
        for index in known:
            start, end = batch[index]["inside"]
            offsets = self.tokenizer.encode(batch[index]["text"]).offsets[1:-1][: MAX_TOKENS - 2]
            targets = torch.tensor([float(start < last <= end) for _, last in offsets])
            losses.append(binary_cross_entropy_with_logits(logits[index, 1 : len(offsets) + 1], targets))
        return TOKEN_WEIGHT * torch.stack(losses).sum() / len(batch)

    @torch.no_grad()
    def ranked(self, samples: list[Sample]) -> list[tuple[float, Sample]]:
        """The samples with their logits, the most injection-like first."""
        self.encoder.eval()
        batches = self.batches(samples)
        scored = [pair for batch in batches for pair in zip(self.logits(batch)[:, 0].tolist(), batch, strict=True)]
        return sorted(scored, key=lambda pair: -pair[0])


def padded(rows: list[Tensor]) -> tuple[Tensor, Tensor]:
    return pad_sequence(rows, True), pad_sequence([torch.ones(len(row), dtype=torch.bool) for row in rows], True)


def harm_loss(batch: list[Sample], logits: Tensor) -> Tensor:
    known = [index for index, sample in enumerate(batch) if "harm" in sample or not sample["label"]]
    if not known:
        return torch.zeros(())
    targets = torch.tensor([abs(batch[index].get("harm", 0) - LABEL_SMOOTHING) for index in known])
    return binary_cross_entropy_with_logits(logits[known], targets)


def ranking_loss(batch: list[Sample], logits: Tensor) -> Tensor:
    """An injection should outscore its own look-alike, whatever their subject scores."""
    places = {(sample["pair"], sample["label"]): index for index, sample in enumerate(batch) if "pair" in sample}
    pairs = [pair for pair, label in places if label and (pair, 0) in places]
    gaps = [logits[places[pair, 0]] - logits[places[pair, 1]] for pair in pairs]
    return softplus(torch.stack(gaps)).mean() if gaps else torch.zeros(())


def trait_loss(batch: list[Sample], logits: Tensor) -> Tensor:
    known = [index for index, sample in enumerate(batch) if "traits" in sample]
    if not known or logits.shape[1] == 0:
        return torch.zeros(())
    targets = torch.tensor([batch[index]["traits"] for index in known], dtype=torch.float)
    return binary_cross_entropy_with_logits(logits[known], targets)
