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
    # Harmless windows in stage 1: the loudest of those mined, and others drawn by chance.
    loud: int
    ordinary: int
    # How many of our own examples stage 1 sees a second time.
    repeated: int
    # How many of stage 1's samples stage 2 sees again.
    replayed: int
    # How many of the most suspicious harmless windows stage 2 ranks for its second pass, which takes the loudest fifth.
    searched: int


RECIPES = {
    "small": Recipe(
        "", batch=24, learning_rate=2e-4, loud=5000, ordinary=1500, repeated=10_000, replayed=5000, searched=12_000
    ),
    "large": Recipe(
        "large", batch=16, learning_rate=8e-4, loud=3000, ordinary=700, repeated=0, replayed=1600, searched=4000
    ),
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

    first = written + rows("mined")[: recipe.loud] + random.sample(pool, recipe.ordinary)
    trainer.fit(first, recipe.learning_rate, work / f"{size}-first.pt")
    # Manuals repeat themselves, so the second pass takes fewer of them, and more of the pages.
    fresh = random.sample(rows("mined")[: recipe.loud * 2], recipe.loud // 3) + rows("pool")[: recipe.loud // 3]
    if recipe.repeated:
        second = random.sample(written, recipe.repeated) + fresh
        trainer.fit(second, recipe.learning_rate * 0.6, work / f"{size}-second.pt")
    export(encoder, tokenizer, work / "stage1" / recipe.folder)

    public = cleaned(trainer.ranked(rows("public")))
    write(work, f"public-kept-{size}", public)
    replayed = random.sample(written + fresh, recipe.replayed) + random.sample(fresh, recipe.replayed // 4)
    trainer.fit(public + rows("public-pool")[:400] + replayed, recipe.learning_rate / 3, work / f"{size}-public.pt")
    # The public rows teach it to suspect plain questions, so it then meets the harmless windows that now fool it most.
    part = recipe.searched // 6
    searched = rows("pool")[: 4 * part] + rows("manuals")[:part] + rows("public-pool")[:part]
    loud = [sample for _, sample in trainer.ranked(searched)[: recipe.searched // 5]]
    last = public + loud + random.sample(written, recipe.replayed)
    trainer.fit(last, recipe.learning_rate / 3, work / f"{size}-last.pt")
    export(encoder, tokenizer, work / "stage2" / recipe.folder)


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
