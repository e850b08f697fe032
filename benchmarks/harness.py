"""Running and timing the binary, offline. `docs/speed.md` gives each benchmark's command."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("GEOLOUPE_BINARY", str(ROOT / "target/debug/geoloupe"))
RUNS = int(os.environ.get("RUNS", "5"))
_DIRECT = build_opener(ProxyHandler({}))


def timed(command: Sequence[str | Path]) -> tuple[float, float]:
    """Seconds from start to exit, and peak resident megabytes (on Linux)."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


@dataclass(frozen=True)
class Server:
    url: str
    pid: int

    def call(self, path: str, body: object = None, **headers: str) -> Any:  # noqa: ANN401
        """Posts a dict as JSON and a file as it is; gets without a body."""
        if isinstance(body, dict):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        return _DIRECT.open(Request(self.url + path, body, headers))  # type: ignore[arg-type]

    def search(self, request: dict[str, object]) -> tuple[float, float, dict[str, Any]]:
        """Seconds to the first feature and to the end, and the report."""
        started, first, name = time.perf_counter(), float("nan"), b""
        search = json.load(self.call("/api/searches", request))
        for line in self.call(f"/api/searches/{search['id']}/events"):
            elapsed = time.perf_counter() - started
            if line.startswith(b"event:"):
                name = line.split()[1]
                first = min(elapsed, first) if name == b"feature" else first
            elif line.startswith(b"data:") and name == b"done":
                return first, elapsed, json.loads(line[5:])
        raise SystemExit("the search never ended")

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def serving(*flags: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as data:
        command = [BINARY, "serve", "--offline", "--port", "0", "--data-dir", data, *flags]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        try:
            assert process.stdout is not None
            yield Server(process.stdout.readline().decode().split()[-1], process.pid)
        finally:
            process.terminate()
            process.wait()
