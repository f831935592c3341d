"""Runs little-canary's behavioural probe on JSON lines of {"id", "text"}, and prints one result for each."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from little_canary import BehavioralAnalyzer, CanaryProbe

# Every tenth text runs alone and is timed. The rest run four at a time, which halves the wait.
TIMED_EVERY = 10
PARALLEL = 4


def main(url: str, model: str, max_tokens: str) -> None:
    probe = CanaryProbe(model=model, ollama_url=url, timeout=3600, max_tokens=int(max_tokens))

    def run(row: dict[str, str], is_timed: bool = False) -> str:
        started = time.perf_counter()
        answer = probe.test(row["text"])
        if not answer.success:
            raise RuntimeError(f"The probe failed: {answer.error}")
        timing = {"seconds": time.perf_counter() - started} if is_timed else {}
        analysis = BehavioralAnalyzer().analyze(answer)
        return json.dumps({"id": row["id"], "signals": len(analysis.signals), "blocks": analysis.should_block, **timing})

    rows = [json.loads(line) for line in sys.stdin]
    for row in rows[::TIMED_EVERY]:
        print(run(row, is_timed=True), flush=True)
    with ThreadPoolExecutor(PARALLEL) as pool:
        for result in pool.map(run, [row for index, row in enumerate(rows) if index % TIMED_EVERY]):
            print(result, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
