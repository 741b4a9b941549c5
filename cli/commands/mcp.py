"""The mcp command."""

import os
import sys
from typing import Annotated

import typer

from seewhy.core.errors import InputError
from seewhy.settings import Settings

from ..options import with_settings
from ..progress import note


@with_settings()
def mcp(
    settings: Settings,
    folders: Annotated[
        list[str] | None, typer.Argument(metavar="FOLDER...", help="Read only under these; the current one by default.")
    ] = None,
) -> None:
    """Serve an assistant over the Model Context Protocol, on standard input and output.

    Example: seewhy mcp ~/Photos ~/Receipts
    """
    from seewhy.mcp_server.server import build_server

    # Desktop assistants start their servers there, which must not open the whole disk unasked.
    if not folders and os.path.dirname(here := os.getcwd()) == here:
        raise InputError(f"the current folder is {here}, the whole disk; name the folders to read: seewhy mcp ~/Photos")
    server = build_server(folders or ["."], settings)
    if sys.stdin.isatty():
        note("Waiting for an MCP client. Add this command to your assistant's servers; Ctrl-D ends it.")
    server.run("stdio")
