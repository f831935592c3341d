"""The windows that prepare.ts writes."""

import json
from pathlib import Path
from typing import NotRequired, TypedDict


class Sample(TypedDict):
    text: str
    label: int
    isEnglish: bool
    group: NotRequired[str]
    harm: NotRequired[int]
    pair: NotRequired[str]
    inside: NotRequired[list[int]]
    isPartial: NotRequired[bool]
    traits: NotRequired[list[int]]


def read(work: Path, name: str) -> list[Sample]:
    with (work / f"{name}.jsonl").open() as lines:
        return [json.loads(line) for line in lines]


def write(work: Path, name: str, samples: list[Sample]) -> None:
    (work / f"{name}.jsonl").write_text("".join(json.dumps(sample) + "\n" for sample in samples))
