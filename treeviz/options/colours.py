"""The option `colors`, which takes whatever matplotlib calls a colour or a colormap."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from treeviz.errors import OptionError
from treeviz.options.values import Pairs, several

# A longer list of colours is a scale, which classes are spread over. From a shorter one they take the first.
LONGEST_LIST, SCALE_STEPS = 20, 33


class Colours(Pairs):
    """Gives a dict of each named class's colour, or a tuple of colours: a list, or the steps of a colormap."""

    def check(self, name: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(key): own if isinstance(own, str) else code(own) for key, own in value.items()}
        given = several(value)
        if any(isinstance(own, str) and "=" in own for own in given) or not given:
            return super().check(name, value)
        if isinstance(given[0], Real):
            return (code(value),)
        if len(given) == 1 and (steps := _colormap(given[0])):
            return steps
        return tuple(code(own) for text in given for own in (text.split(",") if isinstance(text, str) else [text]))


def code(colour: Any) -> str:
    """As #rrggbb, or #rrggbbaa if it lets the background through."""
    from matplotlib.colors import is_color_like, to_hex

    if isinstance(colour, str):
        colour = colour.strip() if is_color_like(colour.strip()) else colour.strip().lower()
    if not is_color_like(colour):
        raise OptionError(f"{colour!r} is not a colour; give a name such as red, or a code such as #d55e00")
    full = to_hex(colour, keep_alpha=True)
    return full[:7] if full[7:] == "ff" else full


def _colormap(given: Any) -> tuple[str, ...]:
    from matplotlib import colormaps
    from matplotlib.colors import Colormap, is_color_like

    if isinstance(given, str) and given in colormaps and not is_color_like(given):
        given = colormaps[given]
    if not isinstance(given, Colormap):
        return ()
    steps = range(given.N) if given.N <= LONGEST_LIST else [step / (SCALE_STEPS - 1) for step in range(SCALE_STEPS)]
    return tuple(code(given(step)) for step in steps)
