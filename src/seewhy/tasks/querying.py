"""Works out, once for all files, what the words of a search or filter ask."""

import json

from seewhy.context import RunContext
from seewhy.core.errors import InputError, ModelError
from seewhy.core.query import Query
from seewhy.core.question import Question
from seewhy.core.result import Result
from seewhy.language import searching
from seewhy.language.colors import is_color
from seewhy.language.themes import names_a_kind_of_picture, theme_caption
from seewhy.planning.formatting import as_program
from seewhy.planning.requirements import required_of_scene
from seewhy.scene import themes
from seewhy.tasks import answering
from seewhy.tasks.understanding import understood


def read_query(context: RunContext, result: Result) -> None:
    """Gives a `Query` as the value. `options["use"]` is `filter`, `search`, or `text` for words that are written."""
    use = context.request.options["use"]
    if not context.request.question.strip():
        raise InputError("the question is empty" if use == "filter" else "there is nothing to search for")
    if use == "text":
        query = _written(context.request.question.strip())
    else:
        with understood(context, result, "ask", 1) as question:
            query = _for_filter(context, question) if use == "filter" else _for_search(context, question)
    if query.themes or use != "filter":
        _prepare(context, query)
    result.value, result.program = vars(query), query.program


def _call_on_scene(method: str, words: str) -> str:
    return as_program(f"scene.{method}({json.dumps(words, ensure_ascii=False)})", 1)


def _written(words: str) -> Query:
    return Query(f'the words "{words}"', _call_on_scene("says", words), has_conditions=True, written=[words])


def _for_filter(context: RunContext, question: Question) -> Query:
    answering.check_is_statement(question)
    if context.request.mode == "vlm":
        return Query(question.text)
    theme = searching.theme_in(question.text, is_sentence=question.is_binary)
    if theme and (names_a_kind_of_picture(theme) or (not is_color(theme) and _is_handed_over(context, question))):
        return Query(theme, _call_on_scene("matches", theme), themes=[theme], is_only_themes=True)
    return _planned(context, question) or Query(question.text)


def _is_handed_over(context: RunContext, question: Question) -> bool:
    """Asks about the words as they stand. Made into a sentence, a theme is easily taken for an object to look for."""
    try:
        return bool(context.plan(question, "ask", 1).obstacle)
    except ModelError:
        return True


def _for_search(context: RunContext, question: Question) -> Query:
    """Plans only for words that an embedding cannot follow. On others, a program would add just its own errors."""
    if not searching.has_conditions(question.text):
        return Query(searching.theme_in(question.text, is_sentence=False) or question.text)
    return _planned(context, question) or Query(searching.wanted_in(question.text), has_conditions=True)


def _planned(context: RunContext, question: Question) -> Query | None:
    context.sandbox.prepare()
    try:
        plan = context.plan(answering.as_claim(context, question), "ask", 1)
    except ModelError as error:
        context.note(f"There is no program for these words: {error}")
        return None
    if plan.obstacle:
        return None
    described, is_only_described = required_of_scene(plan.program, "matches")
    needed = [words for words in described if not is_color(words.lower())]
    return Query(
        searching.wanted_in(question.text),
        plan.program,
        is_planned=True,
        themes=needed,
        is_only_themes=is_only_described and needed == described,
        has_conditions=searching.has_conditions(question.text),
        is_description=searching.is_description(question.text),
        written=required_of_scene(plan.program, "says")[0],
    )


def _prepare(context: RunContext, query: Query) -> None:
    """Does now what ranking will need, while the command is still walking its folders."""
    if context.request.cache:
        held = themes.embeddings_of(context.perception)
        held.catch_up()
        for words in query.themes if query.program else [query.wanted]:
            held.products(themes.theme_of(context.perception, words).direction)
        if context.request.options["use"] != "filter":
            held.products(context.perception.text_embedding(theme_caption(query.wanted)))
