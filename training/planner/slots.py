"""Fills a wording's slots at random, and remembers the expression that each filling means.

In a wording, `{a}` is "a dog", `{as}` "dogs", `{a_bare}` "dog", `{a_the}` "the dog" and `{a_n}` "3 dogs"; a
capital (`{As}`) keeps the phrase free of trailing conditions. In a plan, `{set_a}`, `{one_a}`, `{count_a}` and
`{any_a}` are that phrase's expressions, and `{a_kind}` its noun. `b` and `c` work like `a`.
"""

import random
from dataclasses import dataclass, field

from seewhy.language.numbers import NUMBER_WORDS
from seewhy.language.wording import ORDINALS
from training.planner import vocabulary as words
from training.planner.vocabulary import Noun, options

_SPELLED = {value: word for word, value in NUMBER_WORDS.items()}
_COMMON = [words.inflected(name) for name in words.COMMON_NOUNS]
_HERE = options("""in the picture, in the image, in this photo, in this picture, in the photo, in this image,
    here, in the scene, in the frame, in view, in this shot, in the photograph, in the room, in this pic""")
_BOUNDS = {
    ">=": options(
        "at least #, at least #, # or more, no fewer than #, no less than #, "
        "a minimum of #, atleast #, not fewer than #"
    ),
    "<=": options(
        "at most #, at most #, no more than #, # or fewer, # or less, not more than #, up to #, a maximum of #"
    ),
    ">": options("more than #, more than #, over #, greater than #"),
    "<": options("fewer than #, less than #, under #"),
    "==": options("exactly #, exactly #, #, #, precisely #, only #, just #, a total of #"),
}
_IMAGES = {"left": 0, "right": -1, "first": 0, "second": 1, "last": -1, "third": 2}
_SHAPES = [words.inflected(name) for name in options("circle, square, triangle, item, object, block, block, shape")]


def misspell(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    return rng.choice(
        [
            word[:at] + word[at + 1 :],
            word[:at] + word[at] + word[at:],
            word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        ]
    )


def with_article(text: str) -> str:
    return f"{'an' if text[0] in 'aeiou' else 'a'} {text}"


@dataclass
class Phrase:
    text: str
    noun: str
    calls: list[str] = field(default_factory=list)
    pick: str = ""

    def expression(self, role: str, scene: str) -> str:
        chain = f'{scene}.find("{self.noun}")' + "".join(self.calls)
        if role == "set":
            return chain
        if role == "one" and self.pick:
            return chain + self.pick
        if not self.calls:
            method = {"one": "the", "count": "count", "any": "exists"}[role]
            return f'{scene}.{method}("{self.noun}")'
        return {"one": f"{chain}.one()", "count": f"len({chain})", "any": f"len({chain}) > 0"}[role]


class Slots:
    def __init__(self, rng: random.Random, nouns: list[Noun], *, complexity: float, shapes: bool, common: bool) -> None:
        self.rng, self.nouns, self.complexity, self.shapes, self.common = rng, nouns, complexity, shapes, common
        self.phrases: dict[str, Phrase] = {}
        self.values: dict[str, str] = {}

    def __getitem__(self, slot: str) -> str:
        if slot in self.values:
            return self.values[slot]
        head, _, tail = slot.partition("_")
        if head in ("set", "one", "count", "any", "none"):
            return self._expression(head, *tail.split("_"))
        if tail == "kind":
            return self.phrases[head].noun
        if tail == "name":
            return self.phrases[head].text
        if head.lower() in ("a", "b", "c", "as", "bs", "cs"):
            self.values[slot] = self._noun_phrase(head, tail)
        else:
            self.values.update(self._filling(slot))
        return self.values[slot]

    def _expression(self, role: str, name: str, where: str = "scene") -> str:
        scene = where if where in ("scene", "part") else f"scenes[{self.values[where.upper()]}]"
        phrase = self.phrases[name]
        if role == "none":
            return (
                f"{phrase.expression('count', scene)} == 0"
                if phrase.calls
                else f"not {phrase.expression('any', scene)}"
            )
        return phrase.expression(role, scene)

    def _noun(self) -> Noun:
        rng = self.rng
        if self.shapes:
            return rng.choice(_SHAPES)
        noun = rng.choice(_COMMON if self.common and rng.random() < 0.4 else self.nouns)
        roll = rng.random()
        if roll < 0.06 and " " not in noun.singular:
            first = rng.choice(self.nouns).singular.split()[-1]
            return Noun(f"{first} {noun.singular}", f"{first} {noun.plural}")
        if roll > 0.97 and len(noun.singular) > 4 and " " not in noun.singular:
            return Noun(misspell(noun.singular, rng), misspell(noun.plural, rng))
        return noun

    def _described(self, pattern: str) -> str:
        noun = self._noun()
        color = self.rng.choice(words.COLORS)
        return pattern.format(color=color, noun=noun.singular, nouns=noun.plural, a_noun=with_article(noun.singular))

    def _adjective(self) -> str:
        return self.rng.choice(words.COLORS if self.shapes or self.rng.random() < 0.55 else words.ADJECTIVES)

    def _plain_phrase(self, plural: bool, adjective_rate: float) -> Phrase:
        noun = self._noun()
        name = noun.plural if plural else noun.singular
        count = (self.rng.random() < adjective_rate) * (1 + (not self.shapes and self.rng.random() < 0.12))
        adjectives = [self._adjective() for _ in range(count)]
        return Phrase(" ".join([*adjectives, name]), name, [f'.where("{adjective}")' for adjective in adjectives])

    def _condition(self, *, sides: bool, attached: bool) -> tuple[str, str]:
        """Words that restrict a noun, and the calls that they mean. `attached` words follow the noun directly."""
        rng = self.rng
        roll, negated = rng.random(), rng.random() < 0.12
        no = "not " * negated
        if roll < 0.4:
            relation = rng.choice(list(words.RELATIONS))
            plural = rng.random() < 0.2
            landmark = self._plain_phrase(plural, 0.2)
            named = f"the {landmark.text}" if plural or rng.random() < 0.7 else with_article(landmark.text)
            posture = (
                rng.choice(options("sitting, standing, parked, lying, hanging"))
                if rng.random() < 0.15 and not negated
                else ""
            )
            call = f'.{"not_" * negated}related("{relation}", {landmark.expression("set", "scene")})'
            text = f"{no}{posture} {rng.choice(words.RELATIONS[relation])} {named}".replace("  ", " ").strip()
            return text, f'.where("{posture}")' * bool(posture) + call
        if roll < 0.5 and sides:
            side = rng.choice(list(words.SIDES))
            return rng.choice(words.SIDES[side]), f'.at("{side}")'
        if roll < 0.62 and attached:
            text = self._described(rng.choice(words.WITH_CONDITIONS))
            if negated:
                return text.replace("with", "without", 1), f'.where_not("{text.removeprefix("with ")}")'
            return text, f'.where("{text}")'
        text = self._adjective() if roll < 0.62 else self._described(rng.choice(words.CONDITIONS))
        return no + text, f'.where{"_not" * negated}("{text}")'

    def _noun_phrase(self, head: str, form: str) -> str:
        rng, name = self.rng, head[0].lower()
        if name not in self.phrases:
            plural = head.endswith("s") or (form == "n" and self.values[name.upper() + "N"] != "1")
            phrase = self.phrases[name] = self._plain_phrase(plural, 0.65 if self.shapes else self.complexity)
            definite = form in ("the", "ref") and not plural
            if head.islower() and not self.shapes and rng.random() < self.complexity:
                text, calls = self._condition(sides=not definite, attached=True)
                clause = rng.choice(["that", "which", "who"]) + (" are " if plural else " is ")
                phrase.text += " " + clause * (not text.startswith("with") and rng.random() < 0.3) + text
                phrase.calls.append(calls)
            if definite and rng.random() < (0.7 if form == "ref" else self.complexity * 0.6):
                self._order(phrase)
        text = self.phrases[name].text
        if form == "the":
            return f"the {text}"
        return text if form or head.endswith("s") else with_article(text)

    def _order(self, phrase: Phrase) -> None:
        rng = self.rng
        order = rng.choice([*words.ORDERS, "leftmost", "rightmost", "leftmost", "rightmost", "largest"])
        before, after = (options(text) for text in words.ORDERS[order])
        phrase.pick = f'.pick("{order}")'
        if rng.random() < 0.22 and order != "middle":
            place = rng.choice([1, 2, 2, 2, 3, 3, 4, 5])
            ordinal = ORDINALS[place - 1] if rng.random() < 0.8 else words.ENGLISH.ordinal(str(place))
            edge = order.removesuffix("most")
            phrase.pick = f'.pick("{order}"{f", {place}" * (place > 1)})'
            if edge == order:
                phrase.text = f"{ordinal} {before[0]} {phrase.text}"
            else:
                origin = rng.choice(
                    [f"from the {edge}", f"from the {edge}", f"from {edge}", f"counting from the {edge}"]
                )
                phrase.text = rng.choice(
                    [f"{ordinal} {phrase.text} {origin}"] * 2 + [f"{phrase.text} {ordinal} {origin}"]
                )
        elif rng.random() < 0.5 or len(phrase.text.split()) > 3:
            phrase.text = f"{rng.choice(before)} {phrase.text}"
        else:
            phrase.text += " " + rng.choice(after)

    def _number(self) -> tuple[str, str]:
        value = self.rng.choice([1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, self.rng.randrange(11, 40)])
        if self.shapes:
            value = self.rng.choice([1, 1, 1, 2, 2, 3, 4, 5, 7])
        return (_SPELLED.get(value, str(value)) if self.rng.random() < 0.6 else str(value)), str(value)

    def _filling(self, slot: str) -> dict[str, str]:
        """A slot's words under its own name, and what they mean under the name in capitals."""
        rng, kind, meaning = self.rng, slot.rstrip("2"), slot.upper()
        if kind in ("n", "an", "bn"):
            return dict(zip((slot, meaning), self._number(), strict=True))
        if kind in ("bound", "abound", "bbound"):
            sign = rng.choice([*_BOUNDS, ">=", "==", "<="])
            text, value = self._number()
            return {
                slot: rng.choice(_BOUNDS[sign]).replace("#", text),
                meaning: f"{sign} {value}",
                f"{meaning[0]}N": value,
            }
        if kind in ("rel", "cmp"):
            table = words.RELATIONS if kind == "rel" else words.COMPARISONS
            relation = rng.choice([*table, *list(table)[: 4 if kind == "rel" else 2]])
            return {slot: rng.choice(table[relation]), meaning: relation}
        if kind == "order":
            order = rng.choice([name for name in words.ORDERS if name != "middle"])
            superlatives = [text for text in options(words.ORDERS[order][0]) if text.endswith(("est", "most"))]
            return {slot: rng.choice(superlatives), meaning: order}
        if kind == "side":
            side = rng.choice(list(words.SIDES))
            return {slot: rng.choice(words.SIDES[side]), meaning: side}
        if kind == "cond":
            return dict(zip((slot, meaning), self._condition(sides=True, attached=False), strict=True))
        if kind in ("x", "y"):
            first, second = rng.choice(
                [("left", "right")] * 4 + [("first", "second")] * 2 + [("first", "last"), ("second", "third")]
            )[:: rng.choice([1, -1])]
            picture = rng.choice(options("image, image, image, picture, photo"))
            pattern = rng.choice(["the {} {}"] * 3 + ["the {1} on the {0}"] * ("left" in (first, second)))
            return {
                "x": pattern.format(first, picture),
                "y": pattern.format(second, rng.choice([picture, picture, "one"])),
                "X": str(_IMAGES[first]),
                "Y": str(_IMAGES[second]),
            }
        if kind == "end":
            end = rng.choice(["top", "top", "base", "bottom"])
            return {slot: end, meaning: "topmost" if end == "top" else "bottommost"}
        if kind in ("p", "q"):
            pair = rng.sample(words.COLORS, 2) if rng.random() < 0.4 else rng.sample(rng.choice(words.OPPOSITES), 2)
            return dict(zip("pq", pair, strict=True))
        return {slot: self._word(kind)}

    def _name(self) -> str:
        """Brands and places are words that the planner has never seen, so it learns on halves of two nouns."""
        first, second = (self.rng.choice(self.nouns).singular.split()[-1] for _ in range(2))
        return first[:4] + second[-4:]

    def _word(self, kind: str) -> str:
        rng = self.rng
        match kind:
            case "here":
                return rng.choice(_HERE) if rng.random() < 0.45 else ""
            case "adj":
                return self._adjective()
            case "colour":
                return rng.choice(words.COLORS)
            case "doing":
                return self._described(rng.choice(words.CONDITIONS))
            case "act":
                return self._described(rng.choice(words.ACTS))
            case "acts":
                verb, _, rest = self._word("act").partition(" ")
                return f"{'has' if verb == 'have' else words.ENGLISH.plural_noun(verb)} {rest}".strip()
            case "word":
                written = [rng.choice(words.SIGN_WORDS), self._noun().singular, f"{self._adjective()} {self._name()}"]
                return rng.choices([*written, self._name()], [4, 2, 1, 3])[0]
            case "digits":
                return str(rng.randrange(1, rng.choice([10, 100, 100, 1000, 3000])))
            case "noun":
                return self._noun().singular
            case "nouns":
                return self._noun().plural
            case "img":
                return rng.choice(["image", "image", "picture", "photo"])
            case "box":
                return rng.choice(["box", "box", "tower", "tower", "grey box", "grey square", "panel"])
            case "tower":
                return rng.choice(["tower", "towers"])
            case "edge":
                return rng.choice(["left", "right", "top", "bottom"])
            case "boxes":
                return rng.choice(["boxes", "towers", "towers", "grey boxes"])
        raise KeyError(kind)
