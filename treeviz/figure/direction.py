"""The order in which Arabic and Hebrew stand in a line that runs from left to right.

These are the implicit rules of Unicode's bidirectional algorithm (UAX 9), whose numbers the comments give.
The explicit ones are not needed, since `wording.nodes.printable` takes their control characters out.
"""

import re
from unicodedata import bidirectional

from treeviz.wording.names import right_to_left

# One sign for each class of character that the rules name. Any other class is neutral.
SIGNS = {"L": "L", "R": "R", "AL": "A", "EN": "E", "AN": "N", "ES": "+", "ET": "%", "CS": ",", "NSM": "M", "BN": "M"}
BRACKETS = dict.fromkeys("([{", "(") | dict.fromkeys(")]}", ")")


def left_to_right(text: str) -> list[tuple[str, bool]]:
    """The text in stretches, leftmost first, each with whether it is read from the right."""
    if not right_to_left(text):
        return [(text, False)]
    stretches = []
    # N1 and N2: what lies between two letters or numbers that are read from the right goes with them.
    for outer in re.finditer(r"([REN](?:[^L]*[REN])?)|[^REN]+", classes := _classes(text)):
        parts = re.compile(r"([EN]+)|[^EN]+").finditer(classes, *outer.span())
        stretches += [(text[part.start() : part.end()], bool(outer[1]) and not part[1]) for part in parts][::-1]
    return stretches


def _classes(text: str) -> str:
    signs = "".join(BRACKETS.get(character) or SIGNS.get(bidirectional(character), " ") for character in text)
    signs = re.sub(r"[^M]M+", lambda found: found[0][0] * len(found[0]), signs)  # W1
    signs = re.sub(r"A[^LR]*", lambda found: found[0].replace("E", "N"), signs).replace("A", "R")  # W2, W3
    signs = re.sub(r"(?<=N),(?=N)", "N", re.sub(r"(?<=E)[+,](?=E)", "E", signs))  # W4
    signs = re.sub(r"%*E[E%]*", lambda found: "E" * len(found[0]), signs)  # W5
    signs = re.sub(r"(?:^|L)[^R]*", lambda found: found[0].replace("E", "L"), signs)  # W7
    for start, end in _pairs(signs):  # N0: brackets go with what they hold, if what precedes them does too
        if inside := set(signs[start:end]) & set("LREN"):
            sign = "R" if "L" not in inside and re.search(r"[REN][^L]*$", signs[:start]) else "L"
            signs = f"{signs[:start]}{sign}{signs[start + 1 : end]}{sign}{signs[end + 1 :]}"
    return signs


def _pairs(signs: str) -> list[tuple[int, int]]:
    """The places of matching brackets, in the order in which they open."""
    opened, pairs = [], []
    for place, sign in enumerate(signs):
        if sign == "(":
            opened.append(place)
        elif sign == ")" and opened:
            pairs.append((opened.pop(), place))
    return sorted(pairs)
