"""Trains one of the two encoders, on one core, so that the other can be trained beside it.

Stage 1 sees no public injection set, so its figures on those sets measure unseen wording.
Stage 2 goes on from it with the public sets.
"""

import argparse
import random
from pathlib import Path
from typing import NamedTuple

import torch

import large_encoder
import small_encoder
from export import export
from samples import Sample, read, write
from trainer import Trainer

# A public row that stage 1 finds this innocent is, nearly always, harmless out of context.
MIN_PUBLIC_LOGIT = -4.5


class Recipe(NamedTuple):
    folder: str
    batch: int
    learning_rate: float
    # Harmless windows in the first pass: the loudest of those mined, and others drawn by chance.
    loud: int
    ordinary: int
    # How many of the single examples each later pass sees again.
    replayed: int
    # How many of the most suspicious harmless windows are ranked between passes. The next takes the loudest quarter.
    searched: int


RECIPES = {
    "small": Recipe("", batch=24, learning_rate=2e-4, loud=5000, ordinary=1500, replayed=6000, searched=12_000),
    "large": Recipe("large", batch=16, learning_rate=8e-4, loud=3000, ordinary=700, replayed=2200, searched=5000),
}


def cleaned(scored: list[tuple[float, Sample]]) -> list[Sample]:
    """The loudest window of each public injection, unless even that one reads as harmless."""
    loudest = {sample["group"]: sample for logit, sample in reversed(scored) if logit > MIN_PUBLIC_LOGIT}
    return list(loudest.values())


def train(work: Path, size: str) -> None:
    recipe, is_large = RECIPES[size], size == "large"

    def rows(name: str) -> list[Sample]:
        return [sample for sample in read(work, name) if sample["isEnglish"] or not is_large]

    written, pool = rows("written"), rows("pool") + random.sample(rows("manuals"), 60_000)
    encoder, tokenizer = (large_encoder if is_large else small_encoder).create(
        [sample["text"] for sample in written * 5 + pool]
    )
    trainer = Trainer(encoder, tokenizer, recipe.batch)

    def fit(name: str, samples: list[Sample], share_of_rate: float) -> None:
        trainer.fit(samples, recipe.learning_rate * share_of_rate, work / f"{size}-{name}.pt")

    def save(stage: str) -> None:
        final = encoder if is_large else small_encoder.rounded(encoder, tokenizer, [row["text"] for row in written])
        export(final, tokenizer, work / stage / recipe.folder)

    def loudest_harmless(*names: str) -> list[Sample]:
        part = recipe.searched // (len(names) + 2)
        counts = {name: part * (2 if name in ("pool", "ai-manuals") else 1) for name in names}
        searched = [sample for name in names for sample in rows(name)[: counts[name]]]
        return [sample for _, sample in trainer.ranked(searched)[: recipe.searched // 4]]

    def replayed() -> list[Sample]:
        tagged = random.sample(rows("tagged"), recipe.replayed * 3 // 4) if encoder.tags_tokens else []
        surroundings = random.sample(rows("surroundings"), recipe.replayed // 5)
        return random.sample(written, recipe.replayed) + surroundings + tagged

    fit("first", written + rows("mined")[: recipe.loud] + random.sample(pool, recipe.ordinary), 1)
    fresh = random.sample(rows("mined")[: recipe.loud * 2], recipe.loud // 3) + rows("pool")[: recipe.loud // 3]
    fit("documents", rows("documents-1") + replayed() + fresh + rows("instructions")[: recipe.loud // 5], 0.8)
    for number, share_of_rate in ((2, 0.7), (1, 0.5)):
        loud = loudest_harmless("pool", "manuals", "ai-manuals", "instructions")
        fit(f"documents-{number}", rows(f"documents-{number}") + replayed() + loud, share_of_rate)
    save("stage1")

    public = cleaned(trainer.ranked(rows("public")))
    write(work, f"public-kept-{size}", public)
    documents = rows("documents-1") + rows("documents-2")
    again = random.sample(documents, recipe.replayed) + replayed() + random.sample(fresh + loud, recipe.replayed // 4)
    fit("public", public + rows("public-pool")[:400] + again, 0.3)
    # The public rows teach it to suspect plain questions, so it then meets the harmless windows that now fool it most.
    loud = loudest_harmless("pool", "manuals", "ai-manuals", "instructions", "public-pool")
    fit("last", public * 2 + loud + random.sample(documents, recipe.replayed) + replayed(), 0.25)
    save("stage2")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("size", choices=RECIPES)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random.seed(arguments.seed)
    torch.manual_seed(arguments.seed)
    torch.set_num_threads(1)
    train(arguments.work, arguments.size)
