"""Puts the tools on the SDK's server."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, ToolAnnotations

from seewhy import __version__
from seewhy.core.errors import SeewhyError
from seewhy.mcp_server.folders import Folders
from seewhy.mcp_server.replies import reply
from seewhy.mcp_server.tools import Tools, whole_api
from seewhy.prompts import load_prompts
from seewhy.settings import MODEL_SETTINGS, Settings

_TOOLS = ("ask", "locate", "search", "run", "program_api", "describe", "classify", "list_files")
Tool = Callable[..., CallToolResult]


def _explaining_failures(tool: Tool) -> Tool:
    """The SDK would hide the message of an error that it does not know."""

    @functools.wraps(tool)
    def explained(**arguments: Any) -> CallToolResult:
        try:
            return tool(**arguments)
        except SeewhyError as error:
            return reply({"error": {"kind": error.kind, "message": str(error)}}, is_error=True)

    return explained


def build_server(folder_names: Sequence[str], settings: Settings) -> MCPServer[Any]:
    folders, texts = Folders(folder_names), load_prompts("mcp")
    instructions = texts["instructions"].format(folders=", ".join(folders.roots))
    server = MCPServer[Any]("seewhy", instructions=instructions, version=__version__, log_level="WARNING")
    is_remote = any(getattr(settings, name).startswith("openai:") for name in MODEL_SETTINGS)
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=is_remote)
    tools = Tools(folders, settings)
    run_description = texts["run"].format(api=whole_api())
    for name in _TOOLS:
        tool = getattr(tools, name)
        description = run_description if name == "run" else inspect.getdoc(tool)
        server.add_tool(_explaining_failures(tool), description=description, annotations=hints)
    return server
