"""Registers the tasks that ship with seewhy."""

from seewhy.context import Task
from seewhy.plugins import Register, hookimpl
from seewhy.tasks import (
    answering,
    caption,
    classify,
    color,
    describing,
    game,
    listing,
    locating,
    querying,
    ranking,
    sifting,
)


@hookimpl
def register_tasks(register: Register) -> None:
    register(
        Task("ask", answering.ask),
        Task("filter", answering.holds),
        Task("plan", answering.plan_only),
        Task("locate", locating.locate),
        Task("locate_all", listing.locate_all),
        Task("describe", describing.describe),
        Task("caption", caption.caption),
        Task("classify", classify.classify),
        Task("color", color.name_or_hear),
        Task("game", game.play),
        Task("query", querying.read_query),
        Task("rank", ranking.rank),
        Task("embed", ranking.embed),
        Task("sift", sifting.sift),
        Task("survey", sifting.survey),
    )
