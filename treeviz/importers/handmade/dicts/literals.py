"""Dicts, lists and tuples as Python prints them, or as people type them. Nothing is run, and nesting has no limit.

`ast.literal_eval` stops at 200 brackets, a tree 100 deep, and does not take NumPy's `np.str_('a')`.
"""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from treeviz.errors import ModelError, NotAModel

MAX_CHARACTERS = 32 << 20

STRING = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
TOKEN = re.compile(
    rf"""(?:\s++|\#.*+|//.*+|/\*(?s:.*?)\*/)*+(?:
        (?P<mark>[][{{}}():,：，｛｝（）])
      | (?P<curly>[‘’][^‘’\n]*+[‘’]|[“”][^“”\n]*+[“”])
      | (?P<call>(?:np|numpy)\.\w++\()?  (?:[ub]?(?P<string>{STRING})|(?P<word>[-+\w.]++))  (?(call)\))
      | (?P<end>\Z)
    )""",
    re.VERBOSE,
)
# Punctuation as a Chinese keyboard types it.
NARROW = str.maketrans("：，｛｝（）", ":,{}()")
WORDS: dict[str, Any] = {"True": True, "False": False, "None": None, "true": True, "false": False, "null": None}
WORDS |= {"np.True_": True, "np.False_": False, "...": ..., "Ellipsis": ...}
# A backslash that begins no escape stands for itself.
ESCAPE = re.compile(r"""\\([\\'"abfnrtvxuUN0-7])?""")
CLOSING: dict[type, str] = {dict: "}", list: "]", tuple: ")"}
OPENING = {"{": dict, "[": list, "(": tuple}


class _Open:
    """A container being read. A dict's keys and values alternate in `items`."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.items: list[Any] = []

    def separator(self) -> str:
        return ":" if self.kind is dict and len(self.items) % 2 else ","

    def close(self) -> Any:
        if self.kind is dict:
            return without_repeats(list(zip(self.items[::2], self.items[1::2], strict=True)))
        return self.kind(self.items)


def without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """The dict of these pairs. Raises NotAModel if a key comes twice, where Python and JSON would keep the last."""
    found = dict(pairs)
    if len(found) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise NotAModel(f"one of its dicts has the key {key!r} twice")
    return found


def parse(text: str) -> Any:
    """The value that a text writes out, with or without comments."""
    if len(text) > MAX_CHARACTERS:
        raise ModelError(f"it is not plain JSON, and is longer than the {MAX_CHARACTERS >> 20} MB read as Python")
    stack = [_Open(list)]
    wants_value = True
    for token in _tokens(text):
        mark = token["mark"] and token["mark"].translate(NARROW)
        top = stack[-1]
        if token["end"] is not None:
            break
        if len(stack) > 1 and mark == CLOSING[top.kind] and top.separator() == ",":
            stack.pop()
            stack[-1].items.append(top.close())
            wants_value = False
        elif not wants_value and len(stack) > 1 and mark == top.separator():
            wants_value = True
        elif wants_value and mark is None:
            top.items.append(_value(token))
            wants_value = False
        elif wants_value and mark in OPENING and _may_open(OPENING[mark], stack):
            stack.append(_Open(OPENING[mark]))
        else:
            raise _unexpected(text, token.end() - len(token[0].lstrip()))
    if len(stack) > 1 or wants_value:
        raise ModelError("it ends before its brackets close, so it was cut short")
    return stack[0].items[0]


def _may_open(kind: type, stack: list[_Open]) -> bool:
    """Whether a container of this kind can start here."""
    if kind is tuple:
        # Python hashes a tuple by recursion, so tuples nest no more than one in another.
        return not all(one.kind is tuple for one in stack[-2:])
    # A key must be hashable, and so must all that is in it.
    holder = next(one for one in reversed(stack) if one.kind is not tuple)
    return holder.kind is not dict or len(holder.items) % 2 == 1


def _tokens(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while token := TOKEN.match(text, position):
        yield token
        position = token.end()
    raise _unexpected(text, position)


def _value(token: re.Match[str]) -> Any:
    if token["curly"]:
        return token["curly"][1:-1]
    string, word = token["string"], token["word"]
    try:
        if word in WORDS:
            return WORDS[word]
        if string is None:
            return int(word) if word.lstrip("-+").isdecimal() else float(word)
        if "\\" not in string:
            return string[1:-1]
        if string.startswith('"') and re.search(r"\\/|\\u[dD]", string):
            return json.loads(string)  # two escapes that only JSON has
        return ast.literal_eval(ESCAPE.sub(lambda found: found[0] if found[1] else r"\\", string))
    except (ValueError, SyntaxError):
        raise _unexpected(token.string, token.start("word" if string is None else "string")) from None


def _unexpected(text: str, position: int) -> ModelError:
    line = text.count("\n", 0, position) + 1
    return ModelError(
        f"it is neither JSON nor a printed dict: {text[position : position + 20].strip()!r} on line {line}"
    )
