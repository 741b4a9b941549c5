"""The installed command, on odd terminals and with much on standard input."""

import contextlib
import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")
COMMAND = Path(sys.executable).with_name("seewhy")
ATTRIBUTES, CELL_SIZE, HAS_SIXEL = b"\x1b[c", b"\x1b[16t", b"\x1b[?62;4c"


def on_terminal(size, replies, *, has_keyboard=True):
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", *size, 0, 0))
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm-256color"}
    keyboard, shown = theirs if has_keyboard else subprocess.DEVNULL, b""
    with subprocess.Popen([COMMAND, "show"], stdin=keyboard, stdout=theirs, stderr=theirs, env=environment) as command:
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 1 << 16):
                shown += chunk
                os.write(ours, b"".join(reply for query, reply in replies.items() if query in chunk))
    os.close(ours)
    assert command.returncode == 0, shown
    return shown.decode()


@pytest.mark.parametrize(
    ("size", "replies", "has_keyboard"),
    [
        ((0, 0), {}, True),
        ((24, 80), {}, True),
        ((24, 80), {}, False),
        ((0, 0), {ATTRIBUTES: HAS_SIXEL}, True),
        ((24, 80), {ATTRIBUTES: HAS_SIXEL}, True),
        ((24, 80), {ATTRIBUTES: HAS_SIXEL, CELL_SIZE: b"\x1b[6t"}, True),
        ((24, 80), {ATTRIBUTES: b"\xc3\xa9"}, True),
    ],
)
def test_any_terminal_shows_the_photo_and_the_steps(seewhy, size, replies, has_keyboard):
    seewhy("ask", "photo.png", "How many dogs?")
    shown = on_terminal(size, replies, has_keyboard=has_keyboard)
    assert "Traceback" not in shown
    assert "2 found" in shown
    assert "▀" in shown or "\x1bP" in shown


@pytest.mark.parametrize("line", ["head -c 1100M /dev/zero | {} color -", "{} color - < big", "{} color <(cat big)"])
def test_too_much_input_is_refused_in_little_memory(tmp_path, line):
    with (tmp_path / "big").open("wb") as big:
        big.truncate(1100 << 20)
    command = ["bash", "-c", f"ulimit -v 500000; {line.format(COMMAND)}"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}, capture_output=True)
    assert done.returncode == 2
    assert done.stderr.endswith(b"the file is larger than the limit of 1 GB\n")
    assert not list(tmp_path.glob("seewhy-*"))


def test_a_large_piped_image_is_answered_and_leaves_no_copy(tmp_path):
    Image.new("RGB", (3000, 2000), "red").save(tmp_path / "red.bmp")
    environment, data = (
        os.environ | {"TMPDIR": str(tmp_path), "SEEWHY_WORKER": "0"},
        (tmp_path / "red.bmp").read_bytes(),
    )
    assert subprocess.run([COMMAND, "color", "-"], input=data, env=environment, capture_output=True).stdout == b"red\n"
    assert not list(tmp_path.glob("seewhy-*"))
