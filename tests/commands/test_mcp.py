"""`seewhy mcp` as the SDK's own client sees it, on the fake models."""

import base64
import io
import json
import os
import shutil
from pathlib import Path

import anyio
import pytest
from fakes import program
from mcp import Client
from PIL import Image

from seewhy import Settings
from seewhy.mcp_server.server import build_server


@pytest.fixture
def talk(looks):
    """Serves the album `p`, beside which lies photo.png."""

    async def converse(use, folders):
        async with Client(build_server(folders, Settings.load())) as client:
            return await use(client)

    return lambda use, folders=("p",): anyio.run(converse, use, folders)


@pytest.fixture
def call(talk):
    def call_tool(tool, folders=("p",), **arguments):
        result = talk(lambda client: client.call_tool(tool, arguments), folders)
        assert json.loads(result.content[0].text) == result.structured_content
        assert result.is_error == ("error" in result.structured_content)
        assert len(result.content) == 1, "pixels came unasked"
        return result.structured_content

    return call_tool


def test_run_is_described_by_the_api_and_its_example_works(talk, call):
    tools = {tool.name: tool for tool in talk(lambda client: client.list_tools()).tools}
    assert {"ask", "locate", "search", "run"} <= tools.keys()
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools.values())
    description = tools["run"].description
    assert all(f"def {name}(" in description for name in ("find", "read_number", "keypoints", "tracks"))
    assert description.endswith(talk(lambda client: client.call_tool("program_api", {})).content[0].text)
    assert call("run", program=description.split("\n\n")[2], image="red1.png")["value"] == {"cups": 0, "widest": 0}


def test_answers_come_as_values_with_their_boxes(call):
    counted, denied = (
        call("ask", image="red2.png", question="How many dogs?"),
        call("ask", image=["red0.png"], question="Is there a dog?"),
    )
    assert (counted["value"], len(counted["boxes"]), denied["value"]) == (2, 2, False)
    assert "scene.count" in counted["program"] and "steps" not in counted
    assert call("locate", image="red3.png", expression="dog", all=True)["count"] == 3
    assert call("classify", image="blue1.png", labels=["red", "blue"])["answer"] == "blue"
    assert call("describe", image="red1.png")["answer"]


def test_a_failed_program_comes_back_with_its_steps(call):
    failed = call("run", program=program('dogs = scene.find("dog")', "return dogs[5].width"), image="red2.png")
    assert (failed["failed_line"], failed["error"]["kind"]) == (4, "program")
    assert [(step["line"], len(step["kept"])) for step in failed["steps"]] == [(3, 2)]
    assert (
        "did you mean 'count'"
        in call("run", program=program("return scene.cuont('a')"), image="red2.png")["error"]["message"]
    )


def test_a_long_trace_is_cut_and_says_so(call):
    looped = call(
        "run",
        program=program('return [scene.crop(0, 0, 100 + x, 99).count("dog") for x in range(50)]'),
        image="red1.png",
    )
    assert (len(looped["steps"]), looped["steps_not_listed"]) == (40, 10)


def test_pixels_come_when_asked(talk):
    arguments = {"image": "red2.png", "question": "How many dogs?", "picture": True}
    _, picture = talk(lambda client: client.call_tool("ask", arguments)).content
    assert Image.open(io.BytesIO(base64.b64decode(picture.data))).format == "JPEG"


def test_search_gives_paths_that_the_other_tools_take(call):
    matches = call("search", query="a red scene with at least two dogs")["matches"]
    assert sorted(call("ask", image=match["path"], question="How many dogs?")["value"] for match in matches) == [2, 3]
    assert Path(call("search", like="red0.png", top=1)["matches"][0]["path"]).name == "red1.png"


@pytest.mark.parametrize("name", ["../photo.png", "../absent.png", "link.png", "up/photo.png", "../p2/photo.png", "{}"])
def test_nothing_outside_the_folders_is_read(call, looks, photo, name):
    os.symlink(photo, "p/link.png")
    os.symlink("..", "p/up")
    os.mkdir("p2")
    shutil.copy(photo, "p2")
    name = name.format(photo)
    for tool, arguments in [
        ("ask", {"image": ["red1.png", name], "question": "How many dogs?", "picture": True}),
        ("locate", {"image": name, "expression": "the cup"}),
        ("run", {"image": name, "program": program("return 1")}),
        ("describe", {"image": name}),
        ("classify", {"image": name, "labels": ["a", "b"]}),
        ("search", {"like": name}),
        ("search", {"query": "red", "folder": name}),
        ("list_files", {"folder": name}),
    ]:
        assert "outside the folders" in call(tool, **arguments)["error"]["message"]
    assert not looks


def test_a_walk_follows_only_links_that_stay_inside(call, photo):
    os.makedirs("q/deep")
    shutil.copy(photo, "q/deep/other.png")
    os.symlink("../q", "p/folder")
    os.symlink(photo, "p/link.png")
    listed = call("list_files")
    assert (listed["total"], "2 linked to outside" in listed["notes"][-1]) == (5, True)
    assert len(call("search", query="red", top=20)["matches"]) == 5
    assert call("list_files", folders=("p", "q"), folder="folder")["files"] == [os.path.realpath("q/deep/other.png")]
    assert (
        call("run", folders=("p", "q"), program=program("return scene.width"), image="deep/other.png")["value"] == 200
    )


@pytest.mark.parametrize("name", ["-", "pipe.png", "a\0b", "", "absent.png"])
def test_what_is_no_file_is_refused_at_once(call, name):
    os.mkfifo("p/pipe.png")
    assert call("ask", image=name, question="How many dogs?")["error"]["kind"] == "input"


def test_the_command_refuses_a_missing_folder_and_the_whole_disk(seewhy, monkeypatch):
    assert "no such folder" in seewhy("mcp", "nowhere", status=2).err
    monkeypatch.chdir("/")
    assert "name the folders" in seewhy("mcp", status=2).err
