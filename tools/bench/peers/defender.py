"""Screens each line of JSON on standard input with StackOne Defender, and prints its verdict."""

import json
import sys

from stackone_defender import create_prompt_defense

defense = create_prompt_defense(block_high_risk=True)
for line in sys.stdin:
    result = defense.defend_tool_result({"content": json.loads(line)["text"]}, "web_fetch")
    print(json.dumps({"verdict": "PASS" if result.allowed else "BLOCK"}))
