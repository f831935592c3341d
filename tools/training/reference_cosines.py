"""Rewrites the cosines in tests/fixtures/cosines.json with those of sentence-transformers, which NOVA uses."""

import json
from pathlib import Path

from sentence_transformers import SentenceTransformer

FIXTURE = Path(__file__).parents[2] / "tests/fixtures/cosines.json"

fixture = json.loads(FIXTURE.read_text())
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
rows = model.similarity(model.encode(fixture["patterns"]), model.encode(fixture["texts"])).tolist()
fixture["cosines"] = [[round(cosine, 3) for cosine in row] for row in rows]
FIXTURE.write_text(json.dumps(fixture, ensure_ascii=False).replace('], "', '],\n "') + "\n")
