"""A server at its limits: the largest register and area, a locked database and hung tiles.

Usage: limits.py
"""

import json
import math
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

from harness import Server, serving

VIEW = [-30.0006, 34.9996, -29.9994, 35.0004]
POOLS: dict[str, object] = {"query": "pools", "source": "sample", "bbox": VIEW}


def register(prefix: str) -> bytes:
    """500,000 records, 20 m apart, around the sample town."""
    rows = (
        f"{prefix}-{row},{34.93 + row % 700 * 2e-4:.6f},{-30.07 + row // 700 * 2e-4:.6f}\n"
        for row in range(500_000)
    )
    return ("id,latitude,longitude\n" + "".join(rows)).encode()


def compare(server: Server, file: bytes) -> float:
    started = time.perf_counter()
    kept = json.load(server.call("/api/registers?features=false", file))
    server.search(POOLS | {"register": kept["id"]})
    return time.perf_counter() - started


def registers(count: int) -> str:
    files = [register(f"R{number}") for number in range(count)]
    with serving() as server, ThreadPoolExecutor() as pool:
        seconds = max(pool.map(lambda file: compare(server, file), files))
        return f"{count} at once: {seconds:.1f} s, {server.peak_megabytes():.0f} MB"


def detailed_area() -> str:
    turns = [2 * math.pi * index / 199_998 for index in range(199_998)]
    ring = [[-30 + 6e-4 * math.cos(turn), 35 + 4e-4 * math.sin(turn)] for turn in turns]
    area = {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}
    with serving() as server:
        server.search(POOLS)
        plain = server.search(POOLS)[1]
        detailed = server.search(POOLS | {"bbox": None, "area": area})[1]
        return f"{detailed:.1f} s, against {plain:.1f} s for its box"


def locked_database() -> str:
    with serving() as server, ThreadPoolExecutor() as pool:
        other = sqlite3.connect(server.data / "geoloupe.sqlite")
        other.execute("BEGIN IMMEDIATE")
        for _ in range(4):
            pool.submit(server.seconds_for, "/api/searches", POOLS)
        time.sleep(1)
        slowest = max(server.seconds_for(path) for path in ["/api/health", "/api/searches"] * 20)
        other.rollback()
        return f"reads take {slowest * 1000:.0f} ms at worst"


def hung_tiles() -> str:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        template = f"http://127.0.0.1:{silent.getsockname()[1]}/{{z}}/{{x}}/{{y}}.png"
        with serving("--imagery", template) as server, ThreadPoolExecutor() as pool:
            hung = POOLS | {"source": json.load(server.call("/api/sources"))[0]["id"]}
            starts = [pool.submit(server.seconds_for, "/api/searches", hung) for _ in range(4)]
            time.sleep(0.5)
            other = server.seconds_for("/api/estimates", POOLS)
            slowest = max(start.result() for start in starts)
            return f"an id after {slowest:.1f} s; another source's estimate takes {other:.2f} s"


if __name__ == "__main__":
    print("Registers of 500,000 records,", registers(1))
    print("Registers of 500,000 records,", registers(2))
    print("An area of 200,000 vertices:", detailed_area())
    print("A locked database:", locked_database())
    print("A hung tile service:", hung_tiles())
