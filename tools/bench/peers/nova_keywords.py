"""Times NOVA's keyword matching: reads a JSON list of texts, and prints the median milliseconds for one text."""

import json
import statistics
import sys
import time
from pathlib import Path

from nova.core.matcher import NovaMatcher
from nova.core.parser import NovaRuleFileParser


def main(folder: str) -> None:
    rules = [rule for path in Path(folder).glob("*.nov") for rule in NovaRuleFileParser().parse_file(str(path))]
    matchers = [NovaMatcher(rule, create_llm_evaluator=False) for rule in rules if not rule.semantics and not rule.llms]
    times = []
    for text in json.load(sys.stdin):
        started = time.perf_counter()
        for matcher in matchers:
            matcher.check_prompt(text)
        times.append((time.perf_counter() - started) * 1000)
    print(statistics.median(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
