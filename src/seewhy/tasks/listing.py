"""From an expression to every match: the same objects that `find` gives and `count` counts."""

import json
from dataclasses import replace

from seewhy.context import RunContext
from seewhy.core.boxes import Region
from seewhy.core.errors import InputError
from seewhy.core.result import Result
from seewhy.decision import scoring
from seewhy.language import listing, nouns
from seewhy.language.parsing import parse
from seewhy.planning.formatting import as_program
from seewhy.planning.plan import Plan
from seewhy.planning.requirements import returning_what_is_counted
from seewhy.scene import objects
from seewhy.tasks import answering, outlining

_MOST_THINGS = 80


def locate_all(context: RunContext, result: Result) -> None:
    """Gives each name's boxes as the value, also for a name that has none."""
    picture = context.picture
    with answering.question_of(context, result, "locate") as expression:
        things = listing.things_in(expression.text)
        if not 0 < len(things) <= _MOST_THINGS:
            raise InputError(f'name 1 to {_MOST_THINGS} kinds of thing, as in "cup, spoon" or "all objects"')
        is_placed = any(map(listing.is_placed, things))
        found = _placed(context, things, result) if is_placed else _named(context, things, result)
    matches = sorted(((name, one) for name in found for one in found[name]), key=lambda match: -match[1].score)
    result.boxes = [list(region.box) for _, region in matches]
    result.details["objects"] = [
        {"name": name, "box": list(region.box), "score": round(region.score, 3)} for name, region in matches
    ]
    result.details["size"] = [picture.width, picture.height]
    result.value = {name: [list(region.box) for region in regions] for name, regions in found.items()}
    result.answer = ", ".join(f"{name}: {len(regions)}" for name, regions in found.items()) or "none"
    outlining.add_masks(context, [region for _, region in matches], result)


def _run(context: RunContext, plan: Plan, result: Result) -> list[Region]:
    result.program = plan.program
    outcome = answering.run_or_fail(context, plan, result)
    result.source, result.confidence = "program", scoring.program_candidate(outcome, plan).confidence
    return outcome.execution.regions


def _named(context: RunContext, things: list[str], result: Result) -> dict[str, list[Region]]:
    # The program gives the steps and the confidence. Hundreds of boxes would be too long for its answer.
    counts = " + ".join(f"count({json.dumps(thing, ensure_ascii=False)})" for thing in things)
    _run(context, Plan(as_program(counts, 1)), result)
    found: dict[str, list[Region]] = {}
    for thing in things:
        members = objects.objects_of(context.perception, context.picture, thing).members
        if (name := nouns.singular(thing)) in nouns.ANYTHING:
            for member in members:
                found.setdefault(member.name, []).append(member)
        else:
            found[name] = members
    return {name: list({region.box: region for region in regions}.values()) for name, regions in found.items()}


def _placed(context: RunContext, things: list[str], result: Result) -> dict[str, list[Region]]:
    if len(things) > 1:
        raise InputError("words that say where things are take a command of their own, not a place in a list")
    plan = context.plan(parse(f"How many {things[0]} are there?"), "ask", 1)
    if plan.obstacle or not (program := returning_what_is_counted(plan.program)):
        raise InputError(f"there is no program for all {things[0]!r}; try simpler words")
    return {nouns.singular(listing.head_of(things[0])): _run(context, replace(plan, program=program), result)}
