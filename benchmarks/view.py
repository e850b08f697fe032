"""The built-in detector on one view, on a server that has just started.

Usage: view.py IMAGE W,S,E,N
"""

import json
import statistics
import sys

from harness import RUNS, serving


def once(image: str, bbox: list[float]) -> tuple[float, float]:
    with serving("--imagery", image) as server:
        source = json.load(server.call("/api/sources"))[0]["id"]
        return server.search({"query": "find solar panels", "source": source, "bbox": bbox})[:2]


if __name__ == "__main__":
    box = [float(number) for number in sys.argv[2].split(",")]
    first, done = zip(*(once(sys.argv[1], box) for _ in range(RUNS)), strict=True)
    print(f"first feature {statistics.median(first):.2f} s, done {statistics.median(done):.2f} s")
