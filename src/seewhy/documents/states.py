"""Whether something is so: on or off, paid, failed, or equal to a stated value."""

import re

from seewhy.documents import controls, phrases
from seewhy.documents.labelling import item_mentions
from seewhy.documents.layout import Cell, Found, Layout, Word, joined
from seewhy.language import documents, labels, values

_SWITCHED = frozenset({"on", "off"})
Told = tuple[frozenset[str], Found]
"""All the states that hold, and what says so."""


def switch_of(layout: Layout, label: str) -> Found | None:
    """Reads the switch or tick box of a label as "on" or "off"."""
    for mention in item_mentions(layout, label)[:3]:
        if (is_on := controls.is_switched_on(layout, mention.cell, mention.words)) is not None:
            drawn = Word("on" if is_on else "off", mention.cell.box, mention.cell.shown)
            return Found(Cell((drawn,), 1.0), mention.words, 0.8 * mention.weight)
    return None


def state_of(layout: Layout, label: str, asked: str) -> Told | None:
    """Finds a word or a control that tells the label's state, of the sort that is asked about."""
    is_a_switch = asked in _SWITCHED
    if is_a_switch and (switch := switch_of(layout, label)):
        return frozenset({switch.value.text}), switch
    for mention in item_mentions(layout, label)[:5]:
        cell, below = mention.cell, layout.under(mention.cell)
        near = [cell.part(mention.end), cell.part(0, mention.start), *layout.right_of(cell)]
        near += [below] if below and cell.gap_to(below) < 1 and len(below.words) < 3 else []
        for other in filter(None, near):
            for states, span in documents.states_in(other.text):
                if (part := other.part(*span)) and (is_a_switch or not states & _SWITCHED or len(other.words) == 1):
                    return _as_asked(states, asked), Found(part, mention.words, 0.5 + 0.4 * mention.fit)
    stamped = stamps(layout)
    is_of_the_page = labels.concept_of(label) == "status" or documents.names_an_occasion(label)
    return stamped[0] if is_of_the_page and len({states for states, _ in stamped}) == 1 else None


def _as_asked(states: frozenset[str], asked: str) -> frozenset[str]:
    """Takes the yes of "Paid: yes" for the state that is asked about."""
    return states | {asked} if "on" in states and asked not in ("off", "failed", "unpaid") else states


def stamps(layout: Layout) -> list[Told]:
    """Finds the states that stand by themselves, as on a stamp or a badge."""
    return [
        (states, Found(cell, None, 0.7))
        for cell in layout.cells
        for states, (start, end) in documents.states_in(cell.text)
        if len(cell.text) - (end - start) < 9
        and not (states & _SWITCHED or labels.concept_of(cell.text.removeprefix(cell.text[start:end])))
        and not joined([cell, *layout.right_of(cell)]).values("amount")
    ]


def is_same(layout: Layout, value: Cell, wanted: str, label: str) -> bool:
    """Compares dates and numbers as such, and other values by their whole words."""
    if dates := value.values("date", is_labelled=labels.kind_of(label) == "date"):
        day_first = values.puts_day_first(layout.text)
        if asked := values.date_parts(wanted, day_first):
            return asked.items() <= values.date_parts(dates[0].text, day_first).items()
    is_a_number = re.fullmatch(r"\W?[\d,]+(?:\.\d+)? ?\W?", wanted)
    if is_a_number and re.fullmatch(r"\W?[\d.,]+ ?\D*", value.text):
        return values.as_number(wanted) == layout.number(value)
    if labels.concept_of(label) == "payment method" and wanted.endswith("card"):
        return bool(documents.CARD.search(value.text))
    return all(phrases.chance_written([value.text], [value.score], part) > 0.5 for part in wanted.split())
