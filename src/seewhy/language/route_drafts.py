"""Groups a sentence's tokens into drafts, one for each action, and gives each thing named its role."""

from dataclasses import dataclass, field, replace

from seewhy.language.route_tokens import Token, Vocabulary

GOALS = ("to", "at", "before")
"""The roles that say where a walk ends."""
_VERB_ROLES = {"follow": "along", "take": "along", "find": "to", "leave": "from", "face": "toward"}
_SUBORDINATE_ROLES = {"until": "to", "when": "at", "so": "seen"}
_THINGS = ("name", "shape", "unknown")
_PLACES = {"corner", "dead end", "intersection", "T junction", "crossroads"}


@dataclass(frozen=True)
class Mention:
    text: str
    names: frozenset[str]
    """What it may mean. It is empty if the map has no such thing."""
    kind: str
    """`landmark`, `floor`, `lining`, `unknown`, or `shape` for a corner, a wall and the like."""
    role: str
    """One of `GOALS`, or `past`, `after`, `along`, `toward`, `away`, `from` or `seen`."""
    side: str = "here"
    nth: int = 0
    """Counted from the far end if negative, and 0 if not said."""
    gap: float | None = None
    """How many steps before it."""
    is_added: bool = False
    """It only adds to the mention before: "the corner *with the lamp*"."""


@dataclass
class Draft:
    """The words from one verb to the next."""

    verb: str = ""
    mentions: list[Mention] = field(default_factory=list)
    direction: str = ""
    count: float | None = None
    words: list[str] = field(default_factory=list)
    is_negated: bool = False
    subordinate: str = ""
    # These wait for the mention that they belong to.
    role: str = ""
    side: str = "here"
    nth: int = 0
    gap: float | None = None

    @property
    def has_content(self) -> bool:
        """Says whether a further verb would begin another action. None does in "after the lamp, turn left"."""
        is_placed = any(mention.role != "after" for mention in self.mentions)
        return is_placed or bool(self.direction) or self.count is not None or "straight" in self.words

    def having(self, *roles: str) -> tuple[Mention, ...]:
        return tuple(mention for mention in self.mentions if mention.role in roles)


class Reader:
    """Goes through a sentence once, and starts a new draft wherever a new action begins."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._drafts = [Draft()]
        self._topic: Mention | None = None
        """What "it" means."""

    @property
    def _draft(self) -> Draft:
        return self._drafts[-1]

    def _begin(self) -> None:
        self._drafts.append(Draft())

    def drafts(self, sentence: str) -> list[Draft]:
        self._drafts = [Draft()]
        tokens, blank = self._vocabulary.tokens(sentence), Token("", "", "")
        is_aside = False
        for at, token in enumerate(tokens):
            # "Until you can turn left" describes a place, and tells nobody to turn.
            is_aside = token.kind == "can" or (is_aside and token.kind not in ("comma", "then", "stating", *_THINGS))
            if is_aside and token.value in ("left", "right"):
                self._draft.side = token.value
                self._read_thing(Token("shape", "hall", token.text))
            elif not is_aside:
                self._read(token, [blank, blank, *tokens[:at]][-2:], [*tokens[at + 1 : at + 3], blank, blank])
                self._draft.words += [token.kind] + [token.text] * (token.kind not in ("name", "unknown", "number"))
        return [draft for draft in self._drafts if draft.verb or draft.mentions or draft.has_content]

    def _read(self, token: Token, before: list[Token], after: list[Token]) -> None:
        draft, last = self._draft, before[-1]
        is_after_pause = last.kind == "comma" or last.text == "and"
        match token.kind:
            case "then" if draft.verb != "remark" or "direction" in (after[0].kind, after[1].kind):
                self._begin()
            case "comma":
                if not draft.verb and draft.has_content:
                    self._begin()
                draft.subordinate = draft.role = ""
            case "verb" if token.value == "turn" and draft.nth:
                self._read_thing(Token("shape", "hall", token.text))
            case "verb" if token.value != "turn" or not (last.kind == "direction" or last.text == "hand"):
                self._read_verb(token.value, last)
            case "stating" if not draft.subordinate or (is_after_pause and token.text.startswith(("you", "there"))):
                if draft.has_content and (draft.verb not in ("", "remark") or draft.having("at")):
                    self._begin()
                self._draft.verb = "remark"
            case "subordinating" if draft.verb != "remark":
                if token.value == "when" and is_after_pause and draft.has_content:
                    self._begin()
                self._draft.subordinate = token.value
                self._draft.role = _SUBORDINATE_ROLES.get(token.value, self._draft.role)
            case "cue":
                if token.value in ("at", "after") and is_after_pause and draft.verb and draft.has_content:
                    self._begin()
                self._read_cue(token.value, before)
            case "direction":
                self._read_direction(token, before, after)
            case "side":
                self._read_side(token.value, is_leading=after[0].kind == "cue" and after[0].text != "and")
            case "ordinal" if last.text == "the" or after[0].kind not in ("comma", "verb", "cue"):
                draft.nth = token.value
            case "times" | "number":
                self._read_number(token, last, after)
            case "unit" if token.text == "step" and last.kind in ("", "then", "comma"):
                self._read_verb("go", last)
            case "unit" if last.text in ("a", "another"):
                draft.count = 1
            case "unit" if draft.nth > 0:
                draft.count, draft.nth = draft.nth, 0
            case "not" if after[0].kind == "verb" or not (draft.verb or draft.has_content):
                if draft.has_content:
                    self._begin()
                self._draft.is_negated = True
            case "there" | "filler" if _points_back(token, last, after[0]) and draft.verb not in ("", "remark"):
                anything = Mention(token.text, frozenset({"landmark"}), "shape", "seen")
                draft.mentions.append(replace(self._topic, role=draft.role or "to") if self._topic else anything)
            case "name" | "shape" if last.kind != "not":
                if after[0].kind == "stating" and before[0].text in (",", "and") and draft.verb not in ("", "remark"):
                    self._begin()
                self._read_thing(token)
            case "unknown" if after[0].kind != "name" and draft.verb != "remark":
                if last.text == "the" or (draft.role and (last.kind == "cue" or after[0].kind not in _THINGS)):
                    self._read_thing(token)

    def _read_verb(self, verb: str, last: Token) -> None:
        draft = self._draft
        if draft.subordinate and last.text in ("you", "can", "to", "are"):
            draft.role = "toward" if verb == "face" and draft.subordinate == "so" else draft.role
            return
        if draft.verb == "turn" and verb == "face" and last.text == "to":
            draft.role = "toward"
            return
        if draft.has_content or (draft.verb == "go" and verb == "turn"):
            self._begin()
        self._draft.verb, self._draft.role, self._draft.subordinate = verb, _VERB_ROLES.get(verb, ""), ""

    def _read_cue(self, cue: str, before: list[Token]) -> None:
        draft = self._draft
        if cue == "with" or draft.role == "after":
            return
        if cue == "before" and before[-1].kind == "unit":
            draft.gap, draft.count = draft.count, None
        if cue in ("past", "after") and (before[-1].kind in ("unit", "shape", "direction") or cue == "after"):
            is_counted = draft.count is not None or any(mention.nth for mention in draft.mentions)
            cue = "after" if is_counted or draft.direction or not draft.verb else "past"
        elif draft.subordinate and cue not in ("before", "past", "toward", "away"):
            return
        elif cue in ("at", "along") and before[-1].kind in _THINGS and draft.verb != "turn" and not draft.direction:
            # "To the lamp in the blue hall" and "toward the lamp at the end" each name one place.
            joins = GOALS if cue == "along" else (*GOALS, "toward", "away", "past", "after")
            cue = draft.role if draft.having(*joins) else cue
        draft.role = cue

    def _read_direction(self, token: Token, before: list[Token], after: list[Token]) -> None:
        draft, last, direction = self._draft, before[-1], token.value
        is_beside = direction in ("left", "right")
        if is_beside and draft.nth and draft.verb != "remark":
            draft.role = "at"
            self._read_thing(Token("shape", "hall", token.text))
        is_described = bool(draft.subordinate and draft.mentions) or draft.verb == "remark"
        is_placed = last.text == "your" or (last.text == "the" and before[0].text in ("on", "to"))
        is_paired = last.text in ("and", "or") and before[0].kind in ("direction", "side")
        is_ordered = bool(draft.mentions and draft.mentions[-1].nth)
        if is_ordered and is_beside and draft.verb in ("take", "turn", "") and not draft.direction:
            draft.mentions[-1] = replace(draft.mentions[-1], role="at", side=direction)
            draft.direction, draft.role = direction, ""
        elif (is_paired and not draft.direction) or is_described or (is_placed and self._takes_side(before)):
            if (is_beside and (is_placed or is_paired)) or (direction == "back" and is_paired):
                self._read_side(direction if is_beside else "behind", is_paired=is_paired)
        elif is_paired:
            draft.direction = ""
        elif not (token.text == "right" and after[0].kind == "cue" and (draft.direction or draft.verb == "stop")):
            if direction == "around" and draft.verb != "turn" and after[0].text == "the":
                return
            if draft.direction or (draft.has_content and (last.text in ("and", "a", ",") and draft.verb != "take")):
                self._begin()
            self._draft.direction, self._draft.role = direction, ""

    def _takes_side(self, before: list[Token]) -> bool:
        """Tells "to the lamp on your left" from "follow the hall to your left"."""
        draft = self._draft
        if not draft.mentions:
            return bool(draft.subordinate) or (not draft.verb and before[-1].text == "your")
        return draft.mentions[-1].role != "along" or bool(draft.direction)

    def _read_side(self, side: str, *, is_leading: bool = False, is_paired: bool = False) -> None:
        draft = self._draft
        if is_leading or not draft.mentions or (draft.mentions[-1].side != "here" and not is_paired):
            draft.side = side
        elif draft.mentions[-1].side == "here":
            draft.mentions[-1] = replace(draft.mentions[-1], side=side)
        else:
            draft.mentions.append(replace(draft.mentions[-1], side=side, is_added=True))
        draft.role = draft.role if draft.subordinate and not draft.mentions else ""

    def _read_number(self, token: Token, last: Token, after: list[Token]) -> None:
        draft = self._draft
        noun = after[1] if after[0].text in ("more", "full") else after[0]
        if last.kind == "label" or noun.text.startswith("degree"):
            return
        if token.kind == "times" or noun.text == "times":
            # Neither "knock twice" nor "once again" is a distance.
            is_distance = bool(draft.verb or draft.has_content) and noun.text not in ("again", "here")
        else:
            is_distance = noun.kind == "unit" or noun.value == "hall"
        if is_distance:
            if draft.count is not None and last.text in ("and", ","):
                self._begin()
            self._draft.count = token.value
        elif token.kind == "times":
            return
        elif noun.kind in ("name", "shape"):
            draft.nth, draft.role = int(token.value), draft.role if draft.role == "past" else "to"
        elif after[0].text == "more" or (draft.verb == "go" and last.kind in ("verb", "straight", "direction")):
            draft.count = token.value

    def _read_thing(self, token: Token) -> None:
        draft = self._draft
        names = frozenset({token.value} if token.kind == "shape" else token.value)
        kind = self._vocabulary.kinds[min(names)] if token.kind == "name" else token.kind
        is_added = not draft.role and bool(draft.mentions)
        role = draft.mentions[-1].role if is_added else draft.role or "seen"
        if draft.side == "behind" and not draft.subordinate:
            role = "seen"
        elif role == "along" and not draft.nth and (kind == "landmark" or names & _PLACES) and not is_added:
            role = "to"  # One goes into a room or a corner, not along it.
        if "dead end" in names and role in GOALS:
            names |= {"end"}  # A hall also "dead-ends" into another.
        mention = Mention(token.text, names, kind, role, draft.side, draft.nth, draft.gap, is_added)
        draft.mentions.append(mention)
        draft.role, draft.side, draft.nth, draft.gap = "", "here", 0, None
        if token.kind == "name":
            self._topic = Mention(token.text, names, kind, role)


def _points_back(token: Token, last: Token, following: Token) -> bool:
    """Says whether the word stands for the thing last named, as in "go there" and "until you reach it"."""
    if token.kind == "there":
        return last.value in ("go", "to")
    is_alone = token.text in ("it", "this", "that") and following.kind not in _THINGS
    return is_alone and last.value in ("to", "past", "before", "toward")
