"""Parses walking directions into clauses, each a walk, a turn or a remark, in the order of doing them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from seewhy.language.route_drafts import GOALS, Draft, Mention, Reader
from seewhy.language.route_tokens import Vocabulary


@dataclass(frozen=True)
class Clause:
    kind: str
    """`walk`, `turn` or `remark`."""
    verb: str = ""
    mentions: tuple[Mention, ...] = ()
    direction: str = ""
    count: float | None = None
    words: tuple[str, ...] = ()
    sentence: int = 0
    follows: str = ""
    """The kind of the last clause before it that is no remark."""
    precedes: str = ""
    """The kind of the sentence's next clause."""
    leads_in: bool = False
    """The next command counts places ("the second left"), from where this one sets off or from what it passes."""
    is_last: bool = False
    """It ends directions of several clauses."""

    @property
    def destination(self) -> Mention | None:
        """Gives the subject of a closing remark such as "the kitchen is just ahead"."""
        order = [word for word in self.words if word in ("name", "stating", "should")]
        is_naming = self.is_last and self.kind == "remark" and order == ["name", "stating"] and bool(self.mentions)
        return self.mentions[0] if is_naming and self.mentions[0].kind == "landmark" else None


def parse_directions(sentences: Sequence[str], vocabulary: Vocabulary) -> list[Clause]:
    clauses: list[Clause] = []
    reader, follows = Reader(vocabulary), ""
    for number, sentence in enumerate(sentences):
        found = [clause for draft in reader.drafts(sentence) for clause in _clauses(draft)] or [Clause("remark")]
        for clause, precedes in zip(found, [*(clause.kind for clause in found[1:]), ""], strict=True):
            is_last = bool(clauses) and number == len(sentences) - 1 and not precedes
            clauses.append(replace(clause, sentence=number, follows=follows, precedes=precedes, is_last=is_last))
            follows = follows if clause.kind == "remark" else clause.kind
    commands = [at for at, clause in enumerate(clauses) if clause.kind != "remark"]
    for at, following in pairwise(commands):
        if clauses[at].kind == "walk" and any(mention.nth for mention in clauses[following].mentions):
            clauses[at] = replace(clauses[at], leads_in=True)
    return clauses


def _meaningful(mentions: Sequence[Mention]) -> Iterator[Mention]:
    """Drops the bare word "hall", unless it is a goal, where it means a side hall."""
    is_orphan = False
    for mention in mentions:
        if mention.names == {"hall"} and mention.side == "here":
            if mention.nth and not mention.is_added:
                role = "at" if mention.role == "along" else mention.role
                yield replace(mention, names=frozenset({"intersection"}), role=role)
            is_orphan = not mention.is_added and not mention.nth
        else:
            yield replace(mention, is_added=False) if is_orphan else mention
            is_orphan = False


def _clauses(draft: Draft) -> Iterator[Clause]:
    """Splits a draft into what is done first, the turn, and the walk after it."""
    draft.mentions = list(_meaningful(draft.mentions))
    words = tuple(dict.fromkeys(draft.words))

    def clause(kind: str, mentions: Sequence[Mention], direction: str = "", count: float | None = None) -> Clause:
        return Clause(kind, draft.verb, tuple(mentions), direction, count, words)

    if draft.is_negated:
        yield clause("remark", ())
        return
    if anchors := draft.having("after"):
        yield clause("remark" if draft.verb == "remark" else "walk", [replace(m, role="at") for m in anchors])
        draft.mentions = [replace(m, role="at") if m.nth else m for m in draft.mentions if m.role != "after"]
        if not draft.has_content:
            return
    if draft.verb == "remark":
        yield clause("remark", draft.mentions, count=draft.count)
        return
    if "far" in words and draft.count is None and not draft.having(*GOALS):
        draft.mentions.append(Mention("all the way", frozenset({"end"}), "shape", "to"))
    is_going_back = draft.direction == "back" and draft.verb != "turn"
    direction = {"back": "" if draft.having("to") else "around"}.get(draft.direction, draft.direction)
    is_posed = not draft.verb and any(m.side != "here" or m.role == "toward" for m in draft.having("seen", "toward"))
    if not direction and draft.verb not in ("turn", "face") and not is_posed:
        is_walk = draft.verb not in ("", "stop", "leave") or draft.count is not None or "straight" in words
        is_walk = is_walk or bool(draft.having(*GOALS, "past", "along"))
        yield clause("walk" if is_walk else "remark", draft.mentions, count=draft.count)
        return
    is_repeated = draft.verb == "turn" and draft.count in (2, 3) and bool({"twice", "times"} & set(words))
    count = None if is_repeated else draft.count
    if draft.verb == "face" or not direction:
        # "Face the lamp at the end" and "turn to the lamp" go nowhere.
        aimed = ("to", "at") if draft.verb == "face" else ("to",)
        draft.mentions = [replace(m, role="toward") if m.role in aimed else m for m in draft.mentions]
        count = None
    if (is_counted_first := count is not None and (bool(anchors) or "after" in words)) or draft.having("at", "before"):
        yield clause("walk", draft.having("at", "before"), count=count if is_counted_first else None)
    steering = draft.having("along", "toward", "away", "from", "seen")
    yield from [clause("turn", steering, direction)] * (int(draft.count or 1) if is_repeated else 1)
    if (count is not None and not is_counted_first) or draft.having("to", "past") or is_going_back:
        yield clause("walk", draft.having("to", "past", "along"), count=None if is_counted_first else count)
