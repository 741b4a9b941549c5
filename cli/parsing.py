"""Typer's commands, with two habits changed.

Its help shows Python's types (`<bool>`, `{PATH...}...`) where these show what to type. And it imports Pydantic to
check even plain words, which takes longer than all else that a quick command does.
"""

from functools import partial
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup


def _name(argument: Any) -> str:
    return argument.metavar or argument.name.upper()


def _what_to_type(parameter: Any, ctx: object) -> str:
    choices = "|".join(map(str, parameter.type_descriptor.choices or ()))
    if isinstance(parameter, TyperArgument):
        return choices
    return "" if parameter.is_flag else parameter.metavar or choices or "N"


class _PlainValues:
    """Lets defaults, words and valid choices through, and leaves numbers, paths and mistakes to Typer."""

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        kind = param.type_descriptor
        if value is None or (kind.annotation in (str, bool, int, float) and type(value) is kind.annotation):
            return value
        if kind.is_variadic and (kind.item_type is str or not value):
            return list(value)
        if value in (kind.choices or ()):
            return value
        return type(param).get_runtime_param(param).coerce(value, param=param, ctx=ctx)


def _plainer(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        if isinstance(parameter, TyperArgument):
            parameter.metavar = _name(parameter)
        parameter.display_type_rich = partial(_what_to_type, parameter)
        parameter._get_constraint_help = list
        parameter.get_runtime_param = _PlainValues
    return parameters


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _plainer(super().get_params(ctx))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [parameter for parameter in self.params if isinstance(parameter, TyperArgument)]
        return ["[OPTIONS]", *(_name(one) if one.required else f"[{_name(one)}]" for one in arguments)]


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _plainer(super().get_params(ctx))
