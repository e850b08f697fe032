"""Finds the sample town's pools, tells of each as it comes, and prints them as GeoJSON."""

import json
import os
import sys
from http.client import HTTPResponse
from urllib.request import Request, urlopen

SERVER = os.environ.get("GEOLOUPE_URL", "http://localhost:3000")
TOKEN = os.environ.get("GEOLOUPE_TOKEN", "")


def call(path: str, body: dict[str, str] | None = None) -> HTTPResponse:
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    data = json.dumps(body).encode() if body else None
    response: HTTPResponse = urlopen(Request(f"{SERVER}/api{path}", data, headers))
    return response


search = json.load(call("/searches", {"query": "find pools", "source": "sample"}))
event = ""
for line in call(f"/searches/{search['id']}/events"):
    field, _, value = line.decode().strip().partition(": ")
    if field == "event":
        event = value
    elif field == "data" and event == "feature":
        print("a pool at", json.loads(value)["geometry"]["coordinates"], file=sys.stderr)

# Streamed features are provisional. The export is the result.
print(json.dumps(json.load(call(f"/searches/{search['id']}/export"))))
