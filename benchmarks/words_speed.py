"""The `text` analyst and outlining on a 1024 px view of the refinery, once the nets are loaded.

Usage: words_speed.py IMAGE, which is `pardubice-suburb-refinery.tif`.
"""

import json
import sys
from pathlib import Path

from harness import serving

VIEWS = {"the refinery": [2900, 300, 1024, 1024], "a suburb": [100, 1800, 1024, 1024]}
WORDS = {"the refinery": ("storage tanks", "warehouses"), "a suburb": ("football pitches", "roads")}

if __name__ == "__main__":
    source = Path(sys.argv[1]).stem
    with serving("--imagery", sys.argv[1], "--analyst=text") as server:
        server.search({"query": "yurts", "source": source, "window": [2000, 2800, 64, 64]})
        for view, window in VIEWS.items():
            for words in WORDS[view]:
                first, done, _ = server.search({"query": words, "source": source, "window": window})
                print(f"{words} in {view}: first after {first:.1f} s, done after {done:.1f} s")
        search = json.load(server.call("/api/searches"))[-2]["id"]
        finds = json.load(server.call(f"/api/searches/{search}/features"))
        lon, lat = finds[0]["geometry"]["coordinates"]
        clicks = [[lon, lat], [lon + 2e-5, lat]]
        route = f"/api/searches/{search}/outline"
        seconds = [server.seconds_for(route, {"inside": clicks[:count]}) for count in (1, 2)]
        print(f"a first click {seconds[0]:.2f} s, a second {seconds[1]:.2f} s")
        print(f"peak memory {server.peak_megabytes():.0f} MB")
