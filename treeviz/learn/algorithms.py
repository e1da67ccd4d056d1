"""The rules of each algorithm."""

from collections.abc import Callable

from treeviz.learn.chaid import CHAID
from treeviz.learn.ctree import ConditionalInference
from treeviz.learn.data import Data
from treeviz.learn.rules import C45, CART, ID3, Rules
from treeviz.model.training import Algorithm, Training

RULES: dict[Algorithm, Callable[[Data, Training], Rules]] = {
    "id3": ID3,
    "c45": C45,
    "cart": CART,
    "ctree": ConditionalInference,
    "chaid": CHAID,
}


def rules_for(data: Data, training: Training) -> Rules:
    return RULES[training.algorithm](data, training)
