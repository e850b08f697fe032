"""`geoloupe mcp`, driven by the official Python client."""

import base64
import json
import os
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

ROOT = Path(__file__).parents[2]
BINARY = str(Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "debug/geoloupe").resolve())
BLOCK = {"source": "sample", "bbox": [-30.0006, 34.9996, -29.9994, 35.0004]}
pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Tools:
    def __init__(self, session):
        self.session = session

    async def result(self, name, **arguments):
        return (await self.session.call_tool(name, arguments)).model_dump(by_alias=True)

    async def call(self, name, **arguments):
        result = await self.result(name, **arguments)
        assert not result["isError"], result
        return result["structuredContent"]

    async def error(self, name, **arguments):
        result = await self.result(name, **arguments)
        assert result["isError"], result
        return result["content"][0]["text"]

    async def finish(self, search):
        while True:
            watched = await self.call("watch_search", search=search)
            if watched["status"] != "running":
                return watched


@asynccontextmanager
async def connected(folder):
    flags = ["mcp", "--offline", f"--data-dir={folder}"]
    async with (
        stdio_client(StdioServerParameters(command=BINARY, args=flags)) as streams,
        ClientSession(*streams) as session,
    ):
        await session.initialize()
        yield Tools(session)


def is_jpeg(part):
    return part["type"] == "image" and base64.b64decode(part["data"]).startswith(b"\xff\xd8")


async def test_a_search_is_run_paged_shown_reviewed_and_exported(tmp_path):
    async with connected(tmp_path) as tools:
        assert "sample" in [one["id"] for one in (await tools.call("list_sources"))["sources"]]
        assert (await tools.call("estimate_search", query="cars", **BLOCK))["calls"] == 0
        search = (await tools.call("start_search", query="cars", **BLOCK))["search"]
        assert (await tools.finish(search))["status"] == "complete"

        first = await tools.call("list_finds", search=search, page={"limit": 3})
        rest = await tools.call("list_finds", search=search, page={"offset": 3, "limit": 100})
        assert (first["next_offset"], rest["next_offset"]) == (3, None)
        assert len({one["id"] for one in first["finds"] + rest["finds"]}) == first["count"]
        assert "coordinates" not in json.dumps(rest)

        shown = await tools.result("show_finds", search=search, page={"limit": 3})
        marks = shown["structuredContent"]["marks"]
        assert marks == [one["id"] for one in first["finds"]]
        assert is_jpeg(shown["content"][-1])

        await tools.call("review_finds", search=search, finds=marks[:2], review="rejected")
        totals = await tools.call("list_totals", search=search)
        assert totals["totals"][0]["count"] == first["count"] - 2

        paths = [
            Path((await tools.call("export_search", search=search, format=form))["path"])
            for form in ("geojson", "geojson", "report")
        ]
        assert len(set(paths)) == 3
        assert {path.parent for path in paths} == {tmp_path / "exports"}
        assert len(json.loads(paths[0].read_text())["features"]) == first["count"] - 2
    async with connected(tmp_path) as tools:
        assert (await tools.call("list_searches"))["searches"][0]["search"] == search


async def test_the_assistant_is_the_vision_model(tmp_path):
    reply = json.loads((ROOT / "tests/replies/vision-pools.jsonl").read_text())
    async with connected(tmp_path) as tools:
        started = await tools.call("start_search", query="pools", analyst="vision", **BLOCK)
        asked = await tools.result("next_prompt", search=started["search"])
        assert "pools" in asked["structuredContent"]["text"]
        assert is_jpeg(asked["content"][-1])
        second = await tools.error("start_search", query="cars", analyst="vision", **BLOCK)
        assert "still needs your replies" in second

        number = asked["structuredContent"]["prompt"]
        await tools.call("answer_prompt", prompt=number, reply=reply)
        ended = await tools.call("next_prompt", search=started["search"])
        assert ended["status"] == "complete"
        assert "2 swimming pools" in ended["summary"]
        assert "was not used" in await tools.error("answer_prompt", prompt=number, reply=reply)


async def test_a_stopped_searchs_prompt_does_not_reach_the_next(tmp_path):
    async with connected(tmp_path) as tools:
        for query in ("pools", "boats"):
            started = await tools.call("start_search", query=query, analyst="vision", **BLOCK)
            asked = await tools.call("next_prompt", search=started["search"])
            assert asked["text"].startswith(query)
            stopped = await tools.call("stop_search", search=started["search"])
            assert stopped["status"] == "cancelled"


async def test_bad_input_is_named_and_no_path_is_a_source(tmp_path):
    image = str(ROOT / "docs/sample-town.webp")
    async with connected(tmp_path) as tools:
        assert "sample-town.webp" in await tools.error("start_search", query="cars", source=image)
        assert "hybrid" in await tools.error("start_search", query="cars", analyst="x", **BLOCK)
        assert "100" in await tools.error("list_searches", limit=0)
        assert "search" in await tools.error("watch_search", search="none")


async def test_a_refusal_names_the_tools_arguments_and_no_flag(tmp_path):
    async with connected(tmp_path) as tools:
        refusal = await tools.error("start_search", query="which pools are new?", **BLOCK)
        assert "`before`" in refusal
        assert "--" not in refusal
