"""Find by example: Pardubice's large tanks from three, and the time of a view and of a re-rank.

Usage: by_example.py pardubice-suburb-refinery.tif. DINOv2 must have been downloaded.
"""

import json
import random
import statistics
import sys
from pathlib import Path

from harness import RUNS, Server, serving

# Tanks of 18 m or more, as [x, y, width, height] in the scene's pixels. Model-labelled.
TANKS = [
    [3065, 954, 59, 59],
    [3107, 1018, 59, 59],
    [3344, 1060, 75, 75],
    [3260, 1125, 75, 75],
    [3156, 1146, 52, 52],
    [3197, 1199, 52, 52],
    [3437, 1152, 52, 52],
    [3384, 1194, 52, 52],
    [3329, 1232, 52, 52],
    [3153, 920, 38, 38],
    [3187, 967, 38, 38],
    [3648, 1097, 39, 39],
    [3750, 1018, 39, 39],
    [3851, 957, 38, 38],
]
REFINERY = [2700, 100, 1396, 1600]
VIEW = [2900, 600, 1024, 1024]
# Small examples are enlarged the most, which is the slowest case.
SMALL = [[x + w / 2 - 10, y + h / 2 - 10, 20, 20] for x, y, w, h in TANKS[:3]]


def latest(server: Server) -> str:
    return f"/api/searches/{json.load(server.call('/api/searches'))[0]['id']}"


def count_tanks(server: Server, request: dict[str, object], seed: int) -> None:
    like = random.Random(seed).sample(TANKS, 3)
    server.search(request | {"window": REFINERY, "like": like})
    boxes = [
        own["properties"]["pixel_box"]
        for own in json.load(server.call(f"{latest(server)}/features"))
    ]
    middles = [(x + w / 2, y + h / 2) for x, y, w, h in boxes]
    rest = [tank for tank in TANKS if tank not in like]
    found = sum(any(0 <= a - x <= w and 0 <= b - y <= h for a, b in middles) for x, y, w, h in rest)
    print(f"{found} of the other {len(rest)} large tanks, and {len(boxes) - found - 3} more finds")


def main(scene: Path) -> None:
    request: dict[str, object] = {"query": "tanks", "source": scene.stem}
    for name, like in (("60 px", TANKS[:3]), ("20 px", SMALL)):
        views, reranks = [], []
        for _ in range(RUNS):
            with serving("--imagery", str(scene)) as server:
                views.append(server.search(request | {"window": VIEW, "like": like})[1])
                route = latest(server)
                for own in json.load(server.call(f"{route}/features"))[-4:]:
                    server.call(f"{route}/features/{own['id']}", {"review": "rejected"}, "PATCH")
                reranks.append(server.seconds_for(f"{route}/rerank", {"threshold": 0.4}))
        view, rerank = statistics.median(views), statistics.median(reranks)
        print(
            f"examples of {name}: a view in {view:.1f} s, a re-rank in {rerank:.2f} s", flush=True
        )
    with serving("--imagery", str(scene)) as server:
        for seed in range(5):
            count_tanks(server, request, seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
