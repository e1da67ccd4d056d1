"""The proportions of cards whose conditions are on their edges, from roomy to tight."""

from typing import NamedTuple


class Proportions(NamedTuple):
    """The proportions of a card. Lengths are in ems."""

    padding: float
    leading: float
    title: float
    # The least inner width, and the width at which names wrap.
    narrowest: float
    wrap: float
    short_captions: bool = False
    # Of a split's statistics.
    columns: int = 1
    # A flat split has its class bar without the counts, which its leaves have, and elbows for edges.
    flat: bool = False
    plain: bool = False
    # The width and the height of a leaf's survival curve.
    curve: tuple[float, float] = (9.0, 5.5)


FULL = Proportions(padding=0.65, leading=1.24, title=1.16, narrowest=6.9, wrap=12.0)
SNUG = Proportions(padding=0.42, leading=1.17, title=1.1, narrowest=5.0, wrap=8.0)
COMPACT = Proportions(
    padding=0.32, leading=1.1, title=1.0, narrowest=3.0, wrap=6.4, short_captions=True, curve=(5.5, 3.6)
)
SLIM = COMPACT._replace(padding=0.24, wrap=4.4, flat=True)
# A split spans at least two leaves, so it can be wide and low while they are narrow.
WIDE = Proportions(
    padding=0.45, leading=1.16, title=1.08, narrowest=4.0, wrap=13.0, columns=2, flat=True, curve=(10.5, 7.5)
)
DENSE = WIDE._replace(
    padding=0.32, leading=1.07, title=1.0, narrowest=3.0, wrap=11.5, short_captions=True, curve=(6.4, 5.5)
)
PLAIN = Proportions(padding=0.55, leading=1.17, title=1.0, narrowest=3.0, wrap=12.0, plain=True)
TERSE = PLAIN._replace(padding=0.32, leading=1.08, wrap=6.4, short_captions=True)
TERSE_WIDE = TERSE._replace(wrap=11.0, columns=2)
