"""Runs little-canary's behavioural probe on JSON lines of {"id", "text"}, and prints one result for each."""

import json
import sys
import time

from little_canary import BehavioralAnalyzer, CanaryProbe


def main(url: str, model: str, max_tokens: str) -> None:
    probe = CanaryProbe(model=model, ollama_url=url, timeout=3600, max_tokens=int(max_tokens))
    analyzer = BehavioralAnalyzer()
    for line in sys.stdin:
        row = json.loads(line)
        started = time.perf_counter()
        answer = probe.test(row["text"])
        seconds = time.perf_counter() - started
        if not answer.success:
            sys.exit(f"The probe failed: {answer.error}")
        analysis = analyzer.analyze(answer)
        result = {"id": row["id"], "signals": len(analysis.signals), "blocks": analysis.should_block}
        print(json.dumps({**result, "seconds": seconds}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
