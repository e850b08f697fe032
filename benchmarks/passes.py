"""Three passes of 1, 4 and 4 regions, with a mock model that takes a second a call.

Usage: passes.py IMAGE
"""

import statistics
import sys

from harness import BINARY, RUNS, MockModel, timed

CORNERS = [(x, y) for x in (0.1, 0.6) for y in (0.1, 0.6)]


def reply(request: bytes) -> dict[str, object]:
    count = 0 if b"pass 3 of" in request else 1 if b"pass 2 of" in request else 4
    regions = [{"x": x, "y": y, "width": 0.3, "height": 0.3} for x, y in CORNERS[:count]]
    return {"features": [], "zoomRequests": [{"region": region} for region in regions]}


def main(image: str) -> None:
    model = MockModel(reply, seconds=1)
    command = [BINARY, "search", "boats", "--imagery", image, *model.flags]
    seconds = [timed(command)[0] for _ in range(RUNS)]
    print(f"{model.calls / RUNS:g} calls in {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    main(sys.argv[1])
