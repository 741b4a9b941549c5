"""Answers from one page: by its chart, its tables or its fields, whichever holds the label."""

from dataclasses import dataclass, replace
from functools import cached_property

from seewhy.documents import charts, essentials, fields, groups, states, tables, unlabelled
from seewhy.documents.charts import choosing
from seewhy.documents.charts.points import Point
from seewhy.documents.labelling import mentions
from seewhy.documents.layout import Found, Layout
from seewhy.language import documents, labels, values

_LEAST_CHANCE, _FAIR, _CLEAR = 0.42, 0.55, 0.75
_KINDS_LISTED = ("date", "time", "email", "phone", "website", "id")


def _best(*found: Found | None) -> Found | None:
    return max((one for one in found if one and one.chance >= _LEAST_CHANCE), key=lambda one: one.chance, default=None)


@dataclass(frozen=True)
class Lookup:
    layout: Layout

    @cached_property
    def points(self) -> list[Point]:
        return charts.points_of(self.layout)

    def value(self, label: str, column: str | None = None) -> Found | None:
        names = [label, column] if column else [label]
        # Looking for a chart takes a page's pixels, which a long PDF should not have to draw for every page.
        may_be_charted = self.layout.page < 2 or any(mentions(self.layout, name) for name in names)
        if may_be_charted and (point := choosing.point_named(self.points, *names)):
            return point
        return self._in_row_and_column(label, column) if column else self._field(label)

    def _in_row_and_column(self, label: str, column: str) -> Found | None:
        column = "date" if column == "day" and not mentions(self.layout, column) else column
        layout, kind = self.layout, labels.kind_of(column)
        found = _best(tables.cell_at(layout, label, column), tables.cell_at(layout, column, label))
        if found and (kind not in ("date", "time") or any(map(str.isdecimal, found.value.text))):
            return found
        if labels.concept_of(label) and labels.kind_of(label) == kind and (found := self._field(label)):
            return found
        is_quantity = labels.concept_of(column) == "quantity"
        together = [one for one in fields.candidates(layout, f"{label} {column}")[:1] if one.chance > 0.7]
        typed = [] if kind == "text" or is_quantity else fields.candidates(layout, label, kind)[:1]
        return _best(*together, *(one for one in typed if one.chance > _FAIR), tables.in_row(layout, label, column))

    def _field(self, label: str) -> Found | None:
        layout, kind = self.layout, labels.kind_of(label)
        concept = labels.concept_of(label) or labels.concept_of(label.removesuffix(" name"))
        if concept == "total":
            return _best(essentials.total(layout, label)) or _best(*unlabelled.candidates(layout, label))
        if (rated := documents.rate_of(label)) and (found := _best(*fields.candidates(layout, rated, "percent")[:1])):
            return found
        found = _best(*fields.candidates(layout, label)[:1])
        if concept in ("issuer", "company", "airline", "employer", "title"):
            heading = (essentials.title if concept == "title" else essentials.issuer)(layout)
            return found if found and (found.chance > _CLEAR or not heading) and not self._is_a_stop(found) else heading
        if found and found.chance > _CLEAR:
            return found
        if kind == "text" and not (found and found.chance > _FAIR) and (switch := states.switch_of(layout, label)):
            return switch
        if kind == "date" and "date" not in label:  # What starts or is due may do so at a time of day.
            found = _best(found, *fields.candidates(layout, label, "time")[:1])
        found = _best(found, *unlabelled.candidates(layout, label))
        if concept == "amount due" and not found and (total := essentials.total(layout, "total")):
            return replace(total, chance=min(total.chance, _CLEAR))
        return found

    def _is_a_stop(self, found: Found) -> bool:
        """Tells the "From" of a journey from that of an invoice."""
        is_from = found.label and labels.concept_of(found.label.text) in ("sender", "origin")
        return bool(is_from and documents.JOURNEY & set(labels.stems_of(self.layout.text)))

    def values(self, label: str) -> list[Found]:
        """Gives a column, a row, or all the values of a kind."""
        concept = labels.concept_of(label)
        listed = [] if concept in _KINDS_LISTED else tables.column(self.layout, label) or tables.row(self.layout, label)
        is_a_kind = concept in (*_KINDS_LISTED, "price", "line total")
        return unlabelled.all_of(self.layout, labels.kind_of(label)) if is_a_kind and not listed else listed

    def entries(self, column: str | None = None) -> list[Found]:
        """Gives the named numbers of a column, the chart, the rows that share a value, or the list of items."""
        if column and (found := tables.column(self.layout, column)) and len(found) >= len(self.points) / 2:
            return [one for one in found if self.layout.number(one.value) is not None]
        if self.points:
            return choosing.entries(self.points, column)
        if column and len(rows := groups.rows_having(self.layout, column)) > 1:
            return groups.amounts_of(self.layout, rows)
        is_of_the_list = not column or labels.kind_of(column) == "amount" or mentions(self.layout, column)
        return tables.items(self.layout) if is_of_the_list else []

    def name_of(self, value: str) -> Found | None:
        """Gives the name of the entry that has a number, a colour or a word."""
        if (number := values.as_number(value)) is None:
            return choosing.name_in_color(self.points, value) or tables.name_beside(self.layout, value)
        entries = [one for one in self.entries() if self.layout.number(one.value) == number]
        entries = entries or tables.rows_with(self.layout, number)
        return next((Found(one.label, one.value, one.chance / len(entries)) for one in entries if one.label), None)

    def verdict(self, label: str, wanted: str) -> Found | None:
        """Finds the label's value, and tells whether it `agrees` with the wanted one."""
        state = documents.state_named(wanted)
        if state and (told := states.state_of(self.layout, label, state)):
            return replace(told[1], agrees=state in told[0])
        found = self.value(label)
        # Words that tell no state say nothing of one, unless they are given as the status.
        if not found or (state and not (found.chance > _CLEAR and found.value.text[0].isalpha())):
            return None
        agrees = states.is_same(self.layout, found.value, wanted, label)
        return replace(found, agrees=agrees, chance=found.chance * (0.6 if state and not agrees else 1))
