"""A factor's levels, put in place of what R and C5.0 print for them: letters, abbreviations, ranges and cuts."""

from collections.abc import Sequence
from string import ascii_letters

from msgspec.structs import replace

from treeviz.errors import OptionError, listing
from treeviz.importers.common.columns import with_splits
from treeviz.model.splits import Categories, Split
from treeviz.model.tree import Feature, Tree

# The programs whose printouts may abridge a factor's levels.
ABRIDGING = ("rpart", "tree", "partykit", "C5.0")
# What rpart calls the first level, the second, and so on.
LETTERS = ascii_letters


def abridges_levels(tree: Tree) -> bool:
    return tree.origin is not None and tree.origin.library in ABRIDGING


def takes_levels(tree: Tree, feature: Feature, given: Sequence[str]) -> bool:
    """Whether a list gives a printed factor's levels, and is not new names for levels that are codes."""
    if not abridges_levels(tree) or not feature.categories:
        return False
    return not all(own.isdecimal() for own in feature.categories) or set(feature.categories) <= set(given)


def with_levels(tree: Tree, feature: Feature, levels: Sequence[str]) -> Tree:
    """The tree with these levels, which are in R's order, in place of what was printed for a feature."""
    assert tree.origin
    is_coded = feature.name in tree.origin.coded
    known = _Levels(feature, levels, is_coded)
    has_cuts = is_coded and feature.notation.ordered

    def spelled_out(split: Split) -> Split:
        if not isinstance(split, Categories) or split.feature != feature.name:
            return split
        if has_cuts:
            return replace(split, groups=known.on_each_side(split))
        return replace(split, groups=tuple(map(known.among, split.groups)))

    changed = replace(feature, categories=tuple(levels))
    features = tuple(changed if own is feature else own for own in tree.features)
    return replace(tree, features=features, nodes=with_splits(tree.nodes, spelled_out))


class _Levels:
    def __init__(self, feature: Feature, levels: Sequence[str], is_coded: bool) -> None:
        self.name, self.levels = feature.name, levels
        self.place = {level.strip(): place for place, level in enumerate(levels)}
        is_lettered = all(len(own) == 1 and own in LETTERS for own in feature.categories)
        self.is_lettered = is_lettered and (is_coded or not self.place.keys() >= set(feature.categories))

    def on_each_side(self, split: Categories) -> tuple[tuple[str, ...], ...]:
        """The levels below and above a cut, which is at the end of the first group or at the start of the second."""
        low, high = split.groups
        if low[-1] in self.place:
            end = self.place[low[-1]] + 1
        elif high[0] in self.place:
            end = self.place[high[0]]
        else:
            raise self._unknown(high[0].removeprefix("above "))
        return tuple(self.levels[:end]), tuple(self.levels[end:])

    def among(self, group: Sequence[str]) -> tuple[str, ...]:
        """The levels that one branch's categories stand for."""
        if self.is_lettered:
            if beyond := [letter for letter in group if LETTERS.index(letter) >= len(self.levels)]:
                raise OptionError(
                    f"the tree tests level {LETTERS.index(beyond[0]) + 1} of {self.name!r}, and only "
                    f"{len(self.levels)} were given; list them all, as levels() does in R"
                )
            return tuple(self.levels[LETTERS.index(letter)] for letter in group)
        # A level with a comma in it may have been cut in two, and a list may have been left whole.
        pieces = [piece.strip() for piece in ",".join(group).split(",")]
        by_pieces = {tuple(piece.strip() for piece in level.split(",")): place for level, place in self.place.items()}
        longest = max(map(len, by_pieces), default=1)
        places: list[int] = []
        start = 0
        while start < len(pieces):
            runs = (tuple(pieces[start : start + size]) for size in range(longest, 0, -1))
            if run := next((run for run in runs if run in by_pieces), None):
                places.append(by_pieces[run])
            else:
                places += self._range(pieces[start]) or [self._abbreviated(pieces[start])]
            start += len(run) if run else 1
        return tuple(self.levels[place] for place in sorted(set(places)))

    def _range(self, text: str) -> range | None:
        """The places from one level to another, as C5.0's `low-mid` gives them. A level may have hyphens itself."""
        ends = ((text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == "-")
        for first, last in ends:
            if first in self.place and last in self.place:
                if self.place[first] >= self.place[last]:
                    raise OptionError(f"{first!r} comes before {last!r} in {self.name!r}; give its levels in order")
                return range(self.place[first], self.place[last] + 1)
        return None

    def _abbreviated(self, text: str) -> int:
        """The place of the one level that R's `abbreviate` can have made this of, by leaving letters out."""
        places = [place for level, place in self.place.items() if level[:1] == text[:1] and _holds(level, text)]
        if len(places) > 1:
            fitting = listing(self.levels[place] for place in places)
            raise OptionError(f"{text!r} in {self.name!r} may be short for {fitting}; print the tree with minlength=0")
        if not places:
            raise self._unknown(text)
        return places[0]

    def _unknown(self, text: str) -> OptionError:
        return OptionError(
            f"the tree tests {self.name!r} for {text!r}, which is not among the levels given: {listing(self.levels)}; "
            "list them all, as levels() does in R"
        )


def _holds(level: str, short: str) -> bool:
    letters = iter(level)
    return all(letter in letters for letter in short)
