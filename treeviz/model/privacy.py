"""A tree keeps no cell of a column that it does not test."""

from collections.abc import Collection, Iterable
from hashlib import blake2b

from msgspec.structs import replace

from treeviz.model.tree import Feature


def without_untested_cells(features: Iterable[Feature], tested: Collection[str]) -> tuple[Feature, ...]:
    """Untested features lose their categories. An ordered one keeps hashes, by which a table can be put in order."""
    return tuple(feature if feature.name in tested else _bare(feature) for feature in features)


def category_hash(name: str) -> str:
    """The same whatever the case and the spaces."""
    plain = "".join(name.casefold().split())
    return blake2b(plain.encode(errors="replace"), digest_size=4).hexdigest()


def _bare(feature: Feature) -> Feature:
    if not feature.categories and not feature.treatments:
        return feature
    order = tuple(map(category_hash, feature.categories)) if feature.notation.ordered else ()
    notation = replace(feature.notation, order=order, spellings=())
    return replace(feature, categories=(), treatments=(), notation=notation)
