"""Fine-tunes the encoder on the windows that prepare.ts wrote.

Stage 1 sees no public injection set, so its figures on those sets measure unseen wording.
Stage 2 goes on from it with the public sets and the harmless windows that stage 1 got most wrong.
"""

import argparse
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NotRequired, TypedDict

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from encoder import Encoder, export, prune_vocabulary

MAX_TOKENS = 96
BATCH = 32
LEARNING_RATE = 2e-4
LABEL_SMOOTHING = 0.002
# A public row that stage 1 finds this innocent is, nearly always, harmless out of context.
MIN_PUBLIC_LOGIT = -3.5


class Sample(TypedDict):
    text: str
    label: int
    group: NotRequired[str]


def read(path: Path) -> list[Sample]:
    with path.open() as lines:
        return [json.loads(line) for line in lines]


def by_length(rows: list[Tensor]) -> list[list[int]]:
    """Batches of rows of about one length, since padding costs as much as text."""
    order = sorted(range(len(rows)), key=lambda index: len(rows[index]) + random.uniform(0, 3))
    groups = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
    random.shuffle(groups)
    return groups


def padded(rows: list[Tensor]) -> tuple[Tensor, Tensor]:
    return pad_sequence(rows, True), pad_sequence([torch.ones(len(row), dtype=torch.bool) for row in rows], True)


class Trainer:
    def __init__(self, encoder: Encoder, tokenizer: Tokenizer, states: dict[str, Tensor]) -> None:
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.states = states

    @torch.no_grad()
    def lower_states(self, samples: list[Sample]) -> list[Tensor]:
        texts = sorted({sample["text"] for sample in samples} - self.states.keys())
        encodings = self.tokenizer.encode_batch(texts)
        rows = [torch.tensor(encoding.ids[:-1][: MAX_TOKENS - 1] + encoding.ids[-1:]) for encoding in encodings]
        for group in by_length(rows):
            batch = self.encoder.lower(*padded([rows[index] for index in group]))
            for index, states in zip(group, batch, strict=True):
                self.states[texts[index]] = states[: len(rows[index])].half()
        return [self.states[sample["text"]] for sample in samples]

    def batches(self, samples: list[Sample]) -> Iterator[tuple[list[Sample], Tensor]]:
        """Each batch of samples, with its logits."""
        rows = self.lower_states(samples)
        for group in by_length(rows):
            states, mask = padded([rows[index] for index in group])
            yield [samples[index] for index in group], self.encoder.upper(states.float(), mask)

    def fit(self, epochs: list[list[Sample]], learning_rate: float) -> None:
        steps = sum(len(samples) // BATCH + 1 for samples in epochs)
        trained = [weight for weight in self.encoder.parameters() if weight.requires_grad]
        optimiser = torch.optim.AdamW(trained, learning_rate, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 50, 1 - step / steps))
        self.encoder.train()
        started, running = time.time(), 0.7
        for samples in epochs:
            for batch, logits in self.batches(samples):
                targets = torch.tensor([abs(sample["label"] - LABEL_SMOOTHING) for sample in batch])
                loss = binary_cross_entropy_with_logits(logits, targets)
                loss.backward()
                torch.nn.utils.clip_grad_norm_(trained, 1.0)
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
                running += (loss.item() - running) / 30
                if schedule.last_epoch % 50 == 0:
                    print(f"step {schedule.last_epoch}/{steps} loss {running:.3f} {time.time() - started:.0f}s")

    @torch.no_grad()
    def ranked(self, samples: list[Sample]) -> list[tuple[float, Sample]]:
        """The samples with their logits, the most injection-like first."""
        self.encoder.eval()
        scored = [pair for batch, logits in self.batches(samples) for pair in zip(logits.tolist(), batch, strict=True)]
        return sorted(scored, key=lambda pair: -pair[0])


def harmless_draw(pool: list[Sample], hard: int, ordinary: int) -> list[Sample]:
    return random.sample(pool[: hard * 3 // 2], hard) + random.sample(pool[hard * 3 // 2 :], ordinary)


def cleaned(scored: list[tuple[float, Sample]]) -> list[Sample]:
    """The loudest window of each public injection, unless even that one reads as harmless."""
    loudest = {sample["group"]: sample for logit, sample in reversed(scored) if logit > MIN_PUBLIC_LOGIT}
    return list(loudest.values())


def first_stage(work: Path) -> None:
    written, pool = read(work / "written.jsonl"), read(work / "pool.jsonl")
    tokenizer, kept = prune_vocabulary([sample["text"] for sample in written * 5 + pool])
    trainer = Trainer(Encoder(kept), tokenizer, {})
    trainer.fit([written + harmless_draw(pool, 2200, 1200) for _ in range(2)], LEARNING_RATE)
    torch.save({"kept": kept, "weights": trainer.encoder.state_dict(), "states": trainer.states}, work / "stage1.pt")
    export(trainer.encoder, tokenizer, work / "stage1")


def second_stage(work: Path) -> None:
    saved = torch.load(work / "stage1.pt")
    tokenizer = Tokenizer.from_file(str(work / "stage1" / "tokenizer.json"))
    trainer = Trainer(Encoder(saved["kept"]), tokenizer, saved["states"])
    trainer.encoder.load_state_dict(saved["weights"])
    public = cleaned(trainer.ranked(read(work / "public.jsonl")))
    (work / "public-kept.jsonl").write_text("".join(json.dumps(sample) + "\n" for sample in public))
    candidates = read(work / "pool.jsonl")[:8000] + read(work / "public-pool.jsonl")[:1200]
    mined = [sample for _, sample in trainer.ranked(candidates)]
    harmless = mined[:400] + mined[:2500] + random.sample(mined[2500:], 700)
    written = read(work / "written.jsonl")
    trainer.fit([random.sample(written, len(written) * 3 // 5) + public + harmless], LEARNING_RATE * 0.5)
    export(trainer.encoder, tokenizer, work / "stage2")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("stage", type=int, choices=[1, 2])
    arguments = parser.parse_args()
    random.seed(arguments.stage)
    torch.manual_seed(arguments.stage)
    (first_stage if arguments.stage == 1 else second_stage)(arguments.work)
