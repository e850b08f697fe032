"""Fifty searches at once, each with a listener, while health is asked every 10 ms.

Usage: load.py IMAGE
"""

import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from harness import MockModel, Server, serving

SEARCHES = 50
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


def main(image: str) -> None:
    model = MockModel(reply, seconds=1)
    flags = ["--imagery", image, "--concurrency", str(SEARCHES), *model.flags]
    with serving(*flags) as server, ThreadPoolExecutor(SEARCHES) as pool:
        source, started = json.load(server.call("/api/sources"))[0]["id"], time.perf_counter()
        listeners = [pool.submit(listen, server, source) for _ in range(SEARCHES)]
        waits = []
        while not all(listener.done() for listener in listeners):
            waits.append(server.seconds_for("/api/health") * 1000)
            time.sleep(0.01)
        events = sum(listener.result() for listener in listeners)
        print(f"{events} events and none lost, in {time.perf_counter() - started:.1f} s")
        p99, peak = statistics.quantiles(waits, n=100)[98], server.peak_megabytes()
        print(f"health, {len(waits)} times: p99 {p99:.0f} ms, most {max(waits):.0f}; {peak:.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1])
