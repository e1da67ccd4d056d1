"""Formulas in Office's own notation, OMML, which Word's equation editor opens."""

from functools import lru_cache
from html import escape

from treeviz.reports.formulas import Atom, Built, Math

MATH_FONT = '<w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/>'
# The element of each structure, and those of its two parts.
TAGS = {"frac": ("f", "num", "den"), "sub": ("sSub", "e", "sub"), "sup": ("sSup", "e", "sup")}
LOG = Atom("function", "log")
SUM = Atom("sign", "∑")


# A long working repeats the same few fractions.
@lru_cache(maxsize=4096)
def omml(formula: Math, look: str = "") -> str:
    """The content of an `m:oMath`. `look` is markup that is added to the properties of each run."""
    written = []
    parts = iter(formula)
    for part in parts:
        base, index = (part.first, part.second) if isinstance(part, Built) and part.kind == "sub" else ((part,), ())
        if base == (SUM,):
            written.append(_sum(index, tuple(parts), look))
        elif base == (LOG,):
            name = _tag("fName", _part(part, look))
            written.append(_tag("func", name + _tag("e", _part(next(parts), look))))
        else:
            written.append(_part(part, look))
    return "".join(written)


def _sum(index: Math, terms: Math, look: str) -> str:
    settings = (
        f'<m:chr m:val="∑"/><m:limLoc m:val="subSup"/><m:subHide m:val="{int(not index)}"/><m:supHide m:val="1"/>'
    )
    limits = _tag("sub", omml(index, look)) + "<m:sup/>"
    return _tag("nary", _tag("naryPr", settings) + limits + _tag("e", omml(terms, look)))


def _part(part: Atom | Built, look: str) -> str:
    match part:
        case Built("paren", inner, _):
            return _tag("d", _tag("e", omml(inner, look)))
        case Built(kind, first, second):
            whole, one, other = TAGS[kind]
            content = _part(LOG, look) if first == (LOG,) else omml(first, look)
            return _tag(whole, _tag(one, content) + _tag(other, omml(second, look)))
        case Atom("sign", "ȳ"):
            return _tag("acc", '<m:accPr><m:chr m:val="\u0305"/></m:accPr>' + _tag("e", _run("y", "", look)))
        case Atom("name", text):
            return _tag(
                "r", f'<m:rPr><m:nor/></m:rPr><w:rPr>{look}</w:rPr><m:t xml:space="preserve">{escape(text)}</m:t>'
            )
        case Atom("number", text) if "e" in text:
            digits, _, power = text.partition("e")
            ten = Built("sup", (Atom("number", "10"),), (Atom("number", power),))
            return omml((Atom("number", digits), Atom("sign", "×"), ten), look)
    assert isinstance(part, Atom)
    return _run(
        part.text, "" if part.kind == "variable" or part.text in "αχ" else '<m:rPr><m:sty m:val="p"/></m:rPr>', look
    )


def _run(text: str, slant: str, look: str) -> str:
    return _tag("r", f"{slant}<w:rPr>{MATH_FONT}{look}</w:rPr><m:t>{escape(text)}</m:t>")


def _tag(name: str, content: str) -> str:
    return f"<m:{name}>{content}</m:{name}>"
