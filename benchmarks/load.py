"""Rounds of fifty searches at once, each with a listener, while health is asked every 10 ms.

Usage: load.py IMAGE
"""

import json
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

from harness import MockModel, Server, serving

SEARCHES = 50
SECONDS = 15
BOATS = 20


def reply(request: bytes) -> dict[str, object]:
    boxes = [
        {"x": index / BOATS, "y": 0.1, "width": 0.02, "height": 0.02} for index in range(BOATS)
    ]
    regions = [{"x": x, "y": 0.5, "width": 0.3, "height": 0.3} for x in (0.1, 0.6)]
    zooms = [{"region": region} for region in regions if b"pass 1 of" in request]
    return {"features": [{"category": "boat", "box": box} for box in boxes], "zoomRequests": zooms}


def listen(server: Server, source: str) -> int:
    """The number of events, having checked that none is lost."""
    search = json.load(server.call("/api/searches", {"query": "boats", "source": source}))
    route = f"/api/searches/{search['id']}/events"
    live, replayed = ([line for line in server.call(route) if line[:1].isalpha()] for _ in range(2))
    ids = [int(line[3:]) for line in live if line.startswith(b"id:")]
    if live != replayed or ids != list(range(1, len(ids) + 1)) or b'"complete"' not in live[-1]:
        raise SystemExit("an event was lost")
    return len(ids)


def ask_health(server: Server, seconds: float) -> list[float]:
    waits, end = [], time.perf_counter() + seconds
    while time.perf_counter() < end:
        waits.append(server.seconds_for("/api/health") * 1000)
        time.sleep(0.01)
    return waits


def main(image: str) -> None:
    model = MockModel(reply, seconds=1)
    flags = ["--imagery", image, "--concurrency", str(SEARCHES), *model.flags]
    # Health is asked from a process of its own, or it would time this one's threads.
    with serving(*flags) as server, ProcessPoolExecutor(1) as apart:
        source, events = json.load(server.call("/api/sources"))[0]["id"], []
        health = apart.submit(ask_health, server, SECONDS)
        with ThreadPoolExecutor(SEARCHES) as pool:
            while not health.done():
                events += list(pool.map(lambda _: listen(server, source), range(SEARCHES)))
        waits, peak = health.result(), server.peak_megabytes()
    p99 = statistics.quantiles(waits, n=100, method="inclusive")[98]
    print(f"{len(events)} searches, {sum(events)} events and none lost; {peak:.0f} MB")
    print(f"health, {len(waits)} times: p99 {p99:.0f} ms, most {max(waits):.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
