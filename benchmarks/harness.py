"""Running and timing the binary, offline. `docs/speed.md` gives each benchmark's command."""

import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, Any
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("GEOLOUPE_BINARY", str(ROOT / "target/debug/geoloupe"))
RUNS = int(os.environ.get("RUNS", "5"))
_DIRECT = build_opener(ProxyHandler({}))
_DATA = tempfile.TemporaryDirectory()
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("GEOLOUPE_", "OPENAI_"))
} | {"GEOLOUPE_OFFLINE": "1", "GEOLOUPE_DATA_DIR": _DATA.name}
"""Without your own model, settings and saved examples, which would change who looks."""


def timed(command: Sequence[str | Path]) -> tuple[float, float]:
    """Seconds from start to exit, and peak resident megabytes (on Linux)."""
    started = time.perf_counter()
    process = subprocess.Popen(command, env=ENVIRONMENT, stdout=DEVNULL, stderr=DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


class MockModel:
    """A model server on loopback that takes `seconds` over each reply."""

    def __init__(self, reply: Callable[[bytes], dict[str, object]], seconds: float) -> None:
        self.calls = 0
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                model.calls += 1
                content = json.dumps(reply(self.rfile.read(int(self.headers["Content-Length"]))))
                time.sleep(seconds)
                self.send_response(200)
                self.end_headers()
                self.wfile.write(
                    json.dumps({"choices": [{"message": {"content": content}}]}).encode()
                )

            def log_message(self, *_: object) -> None:
                """Keeps the figures readable."""

        ThreadingHTTPServer.request_queue_size = 128
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.flags = ["--model", "mock", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    data: Path

    def call(
        self, path: str, body: object = None, method: str | None = None, **headers: str
    ) -> Any:  # noqa: ANN401
        """Posts a dict as JSON and a file as it is; gets without a body."""
        if isinstance(body, dict):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        return _DIRECT.open(Request(self.url + path, body, headers, method=method))  # type: ignore[arg-type]

    def seconds_for(self, path: str, body: object = None) -> float:
        started = time.perf_counter()
        self.call(path, body).read()
        return time.perf_counter() - started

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
                report = json.loads(line[5:])
                if report["status"] != "complete":
                    raise SystemExit(f"the search ended as {report['status']}: {report['error']}")
                return first, elapsed, report
        raise SystemExit("the search never ended")

    def features(self, request: dict[str, object]) -> tuple[str, list[dict[str, Any]]]:
        """A search's id, and its features once it has ended."""
        search = json.load(self.call("/api/searches", request))["id"]
        self.call(f"/api/searches/{search}/events").read()
        return search, json.load(self.call(f"/api/searches/{search}/features"))

    def upload(self, image: Path, metres_per_pixel: float) -> str:
        """The id of an image that has a scale and no position."""
        source = json.load(self.call(f"/api/sources?name={image.name}", image.read_bytes()))["id"]
        self.call(f"/api/sources/{source}", {"scale": metres_per_pixel}, "PATCH")
        return str(source)

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def serving(*flags: str, log: IO[bytes] | None = None) -> Iterator[Server]:
    """With `log`, the server writes its most detailed log there, as lines of JSON."""
    detail = {"GEOLOUPE_LOG": "trace", "GEOLOUPE_LOG_FORMAT": "json"} if log else {}
    with tempfile.TemporaryDirectory() as data:
        command = [BINARY, "serve", "--port", "0", "--data-dir", data, *flags]
        process = subprocess.Popen(
            command, env=ENVIRONMENT | detail, stdout=PIPE, stderr=log or DEVNULL
        )
        try:
            assert process.stdout is not None
            yield Server(process.stdout.readline().decode().split()[-1], process.pid, Path(data))
        finally:
            process.terminate()
            process.wait()
