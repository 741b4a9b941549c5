"""Numbers written as words."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 10 * place for place, word in enumerate(_TENS.split(), 2)}
    | {"hundred": 100, "thousand": 1000}
)


def first_number(string: str) -> int | float:
    """Reads the first number in a text, in digits or words. Raises `ValueError` if there is none."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", str(string).lower())
    word = rf"\b(?:{'|'.join(NUMBER_WORDS)})\b"
    joint = r"(?:[ -]|(?:(?<=hundred)|(?<=thousand)) and )"
    found = re.search(rf"((?<!\w)-)?(\d*\.\d+|\d+)|{word}(?:{joint}{word})*", text)
    if not found:
        raise ValueError(f"there is no number in {string!r}")
    if found[2]:
        return float(found[0]) if "." in found[0] else int(found[0])
    total = 0
    for value in (NUMBER_WORDS[part] for part in re.findall(word, found[0])):
        if value >= 100:
            total += max(total % 1000, 1) * value - total % 1000
        elif total % 10 or (value >= 10 and total % 100) or total % 100 == 10:
            break  # "two-three" is a range
        else:
            total += value
    return total
