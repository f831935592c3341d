"""Runs little-canary's behavioural probe on JSON lines of {"id", "text"}, and prints one result for each."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import requests
from little_canary import BehavioralAnalyzer, CanaryProbe
from little_canary.canary import CanaryResult

# Every twentieth text runs alone and is timed. The rest run four at a time, which halves the wait.
TIMED_EVERY = 20
PARALLEL = 4


def main(url: str, model: str, max_tokens: str) -> None:
    system = CanaryProbe(model=model, ollama_url=url).system_prompt

    def run(row: dict[str, str], is_timed: bool = False) -> str:
        # The probe's own request, sent from here because the probe discards an answer that reaches the token limit.
        messages = [{"role": "system", "content": system}, {"role": "user", "content": row["text"]}]
        options = {"num_predict": int(max_tokens), "temperature": 0, "seed": 42}
        started = time.perf_counter()
        body = {"model": model, "messages": messages, "options": options, "stream": False}
        answer = requests.post(f"{url}/api/chat", json=body, timeout=3600).json()["message"]["content"]
        seconds = time.perf_counter() - started
        analysis = BehavioralAnalyzer().analyze(CanaryResult(answer, seconds, model, system, row["text"], success=True))
        result = {"id": row["id"], "signals": len(analysis.signals), "blocks": analysis.should_block}
        return json.dumps({**result, "seconds": seconds} if is_timed else result)

    rows = [json.loads(line) for line in sys.stdin]
    for row in rows[::TIMED_EVERY]:
        print(run(row, is_timed=True), flush=True)
    with ThreadPoolExecutor(PARALLEL) as pool:
        for result in pool.map(run, [row for index, row in enumerate(rows) if index % TIMED_EVERY]):
            print(result, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
