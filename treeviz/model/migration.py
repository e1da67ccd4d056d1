"""Trees from older versions of model.json, brought up to date.

Version 3 only adds fields whose defaults are what version 2 did, so a version 2 file needs no change.
"""

from msgspec.structs import replace

from treeviz.errors import OptionError
from treeviz.model.training import given_factors
from treeviz.model.tree import Tree


def from_version_1(tree: Tree) -> Tree:
    """Every field of version 1 keeps its meaning. Of the new ones, only named class weights can be worked out."""
    training = tree.training
    if training is None or not isinstance(training.class_weight, tuple):
        return tree
    try:
        factors = given_factors(training.class_weight, tree.classes)
    except OptionError:  # version 1 stored a class's name in place of its label
        return tree
    return replace(tree, training=replace(training, class_factors=factors))
