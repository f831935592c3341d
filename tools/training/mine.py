"""Ranks the harmless windows that the first pass suspects by how far they fool the shipped small encoder."""

import sys
from pathlib import Path

from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer

from samples import Sample, read, write

CANDIDATES = {"pool": 4000, "manuals": 10_000}

if __name__ == "__main__":
    work, shipped = map(Path, sys.argv[1:])
    options = SessionOptions()
    options.intra_op_num_threads = 1
    session = InferenceSession(shipped / "model.onnx", options)
    tokenizer = Tokenizer.from_file(str(shipped / "tokenizer.json"))
    tokenizer.enable_truncation(96)

    def loudness(sample: Sample) -> float:
        return session.run(None, {"input_ids": [tokenizer.encode(sample["text"]).ids]})[0][0, 0].item()

    candidates = [sample for name, count in CANDIDATES.items() for sample in read(work, name)[:count]]
    write(work, "mined", sorted(candidates, key=loudness, reverse=True))
