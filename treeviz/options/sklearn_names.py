"""scikit-learn's keywords, each with ours for the same thing."""

from collections.abc import Collection

# Our keyword, and how to use it to the same end.
OURS = {
    "out_file": ("output", "output"),
    "decision_tree": ("source", "source"),
    "fontsize": ("font_size", "font_size"),
    "fontname": ("font", "font"),
    "precision": ("digits", "digits"),
    "decimals": ("digits", "digits"),
    "proportion": ("percentages", "percentages"),
    "impurity": ("stats", "stats, such as stats='samples,counts' for no impurity"),
    "show_weights": ("stats", "stats, such as stats='counts'"),
    "label": ("captions", "captions, which rewords them; cards='compact' shortens them"),
    "rotate": ("layout", "layout='right'"),
    "leaves_parallel": ("leaves", "leaves='table'"),
    "filled": ("colors", "colors, and leaves are filled without it"),
    "fill_colors": ("colors", "colors"),
    "rounded": ("cards", "cards, and leaves are rounded without it"),
    "special_characters": ("font", "font, and signs such as ≤ are drawn without it"),
    "min_samples_leaf": ("min_leaf", "min_leaf"),
    "min_weight_fraction_leaf": ("min_share", "min_share"),
    "max_leaf_nodes": ("max_leaves", "max_leaves"),
    "ccp_alpha": ("alpha", "alpha"),
    "random_state": ("seed", "seed"),
    "sample_weight": ("weights", "weights"),
    "n_jobs": ("threads", "threads"),
}


def our_name(name: str, known: Collection[str]) -> str | None:
    """What to give in place of a keyword of scikit-learn's, if one of the `known` options does its work."""
    ours, use = OURS.get(name, (None, None))
    return f"that is scikit-learn's name, and ours is {use}" if ours in known else None
