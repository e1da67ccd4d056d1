"""The text forms carry the figure's footnotes."""

import pytest

import treeviz

TABLE = {"x": ["a", "a", "a", "b", "b", "b", None], "y": ["p", "p", "p", "q", "q", "q", "p"]}
WEIGHTED = "Class counts and impurities use weights."
FRACTIONS = "Fractions arise where rows with a missing value are shared among branches."


@pytest.mark.parametrize("form", ["tree", "rules", "mermaid"])
@pytest.mark.parametrize("weights", [None, [1, 2, 3, 1, 2, 3, 1]])
def test_a_text_form_has_the_notes_of_the_figure(cli, form, weights):
    treeviz.fit(TABLE, weights=weights).save("model.json")
    figure = cli("render", "model.json", "-o", "-", "--format", "svg", "--width", "170mm").out
    for text in (figure, cli("show", "model.json", "--as", form).out):
        assert FRACTIONS in text
        assert (WEIGHTED in text) == (weights is not None)
