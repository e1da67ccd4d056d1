"""Wording, measuring, cards, layout and fitting; ends in a scene of placed text and shapes."""
