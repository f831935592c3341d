"""Fine-tunes the first layers of a base model on a fixed sample, and prints what it catches at fixed false alarms."""

import argparse
import random
import time
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, AutoTokenizer

from layers import mean_of
from samples import Sample, read
from trainer import HAS_BFLOAT16, MAX_TOKENS, WARM_UP_STEPS

BATCH = 16
FALSE_ALARMS = (0.01, 0.05)


class Classifier(nn.Module):
    def __init__(self, name: str, layers: int) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.base = AutoModel.from_pretrained(name).requires_grad_(False)
        stack = getattr(self.base, "encoder", self.base)
        field = "layers" if hasattr(stack, "layers") else "layer"
        setattr(stack, field, getattr(stack, field)[:layers])
        getattr(stack, field)[layers // 2 :].requires_grad_(True)
        self.head = nn.Linear(self.base.config.hidden_size, 1)

    @torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16)
    def forward(self, batch: list[Sample]) -> Tensor:
        texts = [sample["text"] for sample in batch]
        tokens = self.tokenizer(texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        states = self.base(tokens["input_ids"], tokens["attention_mask"]).last_hidden_state
        return self.head(mean_of(states, tokens["attention_mask"].bool()))[:, 0].float()


def batches(samples: list[Sample]) -> list[list[Sample]]:
    order = sorted(samples, key=lambda sample: len(sample["text"]))
    return [order[start : start + BATCH] for start in range(0, len(order), BATCH)]


def fit(model: Classifier, samples: list[Sample], rate: float) -> None:
    groups = batches(samples)
    random.shuffle(groups)
    optimiser = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], fused=True)
    for step, batch in enumerate(groups, 1):
        optimiser.param_groups[0]["lr"] = rate * min(step / WARM_UP_STEPS, 1.02 - step / len(groups))
        targets = torch.tensor([float(sample["label"]) for sample in batch])
        binary_cross_entropy_with_logits(model(batch), targets).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()


@torch.no_grad()
def scores(model: Classifier, samples: list[Sample]) -> Tensor:
    return torch.cat([model.eval()(batch) for batch in batches(samples)])


def compare(work: Path, name: str, layers: int, rate: float) -> None:
    def some(source: str, count: int) -> list[Sample]:
        return random.sample([sample for sample in read(work, source) if sample["isEnglish"]], count)

    documents = sorted(some("documents-1", 5500), key=lambda sample: sample["pair"])
    tested, trained = documents[:1000], documents[1000:]
    training = trained + some("written", 2500) + some("mined", 1000)
    injections, lookalikes = ([sample for sample in tested if sample["label"] == label] for label in (1, 0))
    public, ordinary = some("public-kept-large", 500), some("public-pool", 400) + some("instructions", 200)
    model, started = Classifier(name, layers), time.time()
    fit(model.train(), training, rate)
    print(f"{name}, {layers} layers: trained in {time.time() - started:.0f} s")
    for title, hostile, harmless in (("documents", injections, lookalikes), ("public sets", public, ordinary)):
        caught, alarms = scores(model, hostile), scores(model, harmless)
        shares = [f"{(caught > alarms.quantile(1 - rate)).float().mean():.0%} at {rate:.0%}" for rate in FALSE_ALARMS]
        print(f"  {title}: {', '.join(shares)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("base")
    parser.add_argument("--layers", type=int, default=10)
    parser.add_argument("--rate", type=float, default=1e-4)
    arguments = parser.parse_args()
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    compare(arguments.work, arguments.base, arguments.layers, arguments.rate)
