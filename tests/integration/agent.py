"""A scripted agent: one major finding for as long as the document says "as appropriate". It proves plumbing only."""

import json
import sys

VAGUE = "Retry as appropriate."
MESSAGE = "The retry step sets no limit; state the number of retries."

task = sys.stdin.read()
previous, findings = [], []
if MESSAGE in task:
    status = "unresolved" if VAGUE in task else "resolved"
    previous = [
        {"number": 1, "status": status, "quote": VAGUE if VAGUE in task else "", "reason": "As the text shows."}
    ]
elif VAGUE in task:
    findings = [{"quote": VAGUE, "severity": "major", "message": MESSAGE}]
print(json.dumps({"previous": previous, "findings": findings}))
