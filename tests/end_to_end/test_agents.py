"""The Python manual's example, and the installed `seewhy mcp` through the SDK's client, on the real models."""

import os
import re
import subprocess
import sys
from pathlib import Path

import anyio
from fakes import program
from mcp import Client, StdioServerParameters

ROOT = Path(__file__).parents[2]


def test_the_python_manual_prints_what_it_says():
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)[1]
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, timeout=900)
    assert done.stdout.splitlines() == re.findall(r"  # (.*)", code), done.stderr


def test_an_assistant_asks_measures_and_searches_in_the_current_folder_only(samples):
    command = str(Path(sys.executable).with_name("seewhy"))
    server = StdioServerParameters(command=command, args=["mcp"], cwd=samples, env=dict(os.environ))
    calls = [
        ("ask", {"image": "coffee.jpg", "question": "How many cups are there?"}),
        ("run", {"image": "shapes.png", "program": program('return scene.find("circle").pick("largest").width')}),
        ("locate", {"image": "shapes.png", "expression": "the second circle from the left", "picture": True}),
        ("search", {"query": "a cat", "top": 1}),
        ("ask", {"image": "../docs/terminal.png", "question": "How many cups are there?"}),
    ]

    async def converse():
        async with Client(server) as client:
            return [await client.call_tool(*call) for call in calls]

    asked, measured, located, searched, refused = anyio.run(converse)
    assert asked.structured_content["value"] == 1
    circles = measured.structured_content["steps"][0]["kept"]
    assert measured.structured_content["value"] == max(one["box"][2] - one["box"][0] for one in circles)
    assert (located.structured_content["value"], located.content[1].type) == ([320, 320, 390, 390], "image")
    assert searched.structured_content["matches"][0]["path"].endswith("cat.jpg")
    assert refused.is_error and "outside the folders" in refused.content[0].text
