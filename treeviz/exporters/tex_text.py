"""Text as LaTeX that prints it, and never runs it, under pdfLaTeX and XeLaTeX alike."""

import re
import unicodedata

from treeviz.notes import warn

# Signs that LaTeX's text fonts have, and those that it has in formulas, whichever program compiles it.
TEXT_SIGNS = {
    "€": "texteuro", "₩": "textwon", "₫": "textdong", "₦": "textnaira", "₱": "textpeso", "₤": "textlira",
    "฿": "textbaht", "₡": "textcolonmonetary", "‰": "textperthousand", "™": "texttrademark", "№": "textnumero",
    "℃": "textcelsius", "†": "dag", "‡": "ddag", "•": "textbullet", "‹": "guilsinglleft", "›": "guilsinglright",
    "„": "quotedblbase", "‚": "quotesinglbase",
}  # fmt: skip
MATH_SIGNS = {
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "−": "-", "×": r"\times", "∞": r"\infty", "√": r"\surd",
    "→": r"\to", "←": r"\gets", "↑": r"\uparrow", "↓": r"\downarrow", "∈": r"\in",
    "∉": r"\notin", "∑": r"\Sigma", "∆": r"\Delta",
    "′": "{}'", "″": "{}''", "⁺": "^{+}", "⁻": "^{-}",
    **{sign: f"_{{{digit}}}" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{sign: f"^{{{digit}}}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
}  # fmt: skip
ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "_": r"\_\allowbreak{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"}
    | {"`": r"\textasciigrave{}", "'": r"\textquotesingle{}", "\u200e": ""}
    | {sign: rf"\{name}{{}}" for sign, name in TEXT_SIGNS.items()}
    | {sign: rf"\({formula}\)" for sign, formula in MATH_SIGNS.items()}
)
# A Greek letter that stands alone, as in μg or TNF-α, is a sign too. These are the ones that formulas have.
GREEK_SIGN = re.compile("(?<![Ͱ-Ͽ])[α-ξπρσ-ωΓΔΘΛΞΠΣΦΨΩ](?![Ͱ-Ͽ])")
# Pairs that TeX's fonts would join into a dash or a low quotation mark.
LIGATURE = re.compile(r"([-,])(?=\1)")
# ctex would set it as wide as a Chinese character.
APOSTROPHE = re.compile("(?<=[A-Za-z])’(?=[A-Za-z ])")
CJK = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
# What neither Latin Modern nor the fonts of ctex have, and the few Latin letters that pdfLaTeX lacks.
FOREIGN = re.compile("[^\x00-\u017f‘’“”–—…·\u2e80-\u9fff\uff00-\uffef]|[ĦħĸĿŀŉŦŧſ]")
# What pdfLaTeX has only in the T1 encoding, which a document need not have chosen.
ONLY_IN_T1 = re.compile(r"[«»ÐðÞþĐđŊŋĄąĘęĮįŲų]|\\(?:textquotedbl|guilsingl(?:left|right)|quote(?:dbl|singl)base)\{\}")


def escaped(text: str) -> str:
    written = LIGATURE.sub(r"\1{}", unicodedata.normalize("NFC", text).translate(ESCAPES))
    return GREEK_SIGN.sub(_greek, APOSTROPHE.sub("'", written))


def _greek(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1].lower().replace("lamda", "lambda")
    return rf"\(\{name.title() if letter[0].isupper() else name}\)"


def for_any_document(text: str) -> str:
    """As `escaped`, for a file that goes into a document whose preamble is not ours."""
    return ONLY_IN_T1.sub(r"{\\ifdefined\\Umathchar\\else\\fontencoding{T1}\\selectfont\\fi \g<0>}", escaped(text))


def needs(what: str, package: str, body: str) -> str:
    """The comment that opens such a file, after a warning if the usual fonts lack some of its characters."""
    if foreign := sorted(set(FOREIGN.findall(body))):
        warn(f"LaTeX's usual fonts lack {' '.join(foreign[:6])}; compile with XeLaTeX and a font that has them")
    chinese = ", and for its Chinese \\usepackage{ctex} and XeLaTeX" if CJK.search(body) else ""
    return f"% This {what} needs \\usepackage{{{package}}}{chinese}.\n"
