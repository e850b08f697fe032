"""Three passes of 1, 4 and 4 regions, with a mock model that takes a second a call.

Usage: passes.py IMAGE
"""

import json
import statistics
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import BINARY, RUNS, timed

CORNERS = [(x, y) for x in (0.1, 0.6) for y in (0.1, 0.6)]
calls: list[float] = []


class SlowModel(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        calls.append(time.perf_counter())
        body = self.rfile.read(int(self.headers["Content-Length"]))
        count = 0 if b"pass 3 of" in body else 1 if b"pass 2 of" in body else 4
        regions = [{"x": x, "y": y, "width": 0.3, "height": 0.3} for x, y in CORNERS[:count]]
        reply = {"features": [], "zoomRequests": [{"region": region} for region in regions]}
        time.sleep(1)
        self.send_response(200)
        self.end_headers()
        answer = {"choices": [{"message": {"content": json.dumps(reply)}}]}
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_: object) -> None:
        """Keeps the figures readable."""


def main(image: str) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), SlowModel)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    model = ["--model", "mock", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"]
    command = [BINARY, "search", "boats", "--offline", "--imagery", image, *model]
    seconds = [timed(command)[0] for _ in range(RUNS)]
    print(f"{len(calls) / RUNS:g} calls in {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    main(sys.argv[1])
