"""A chart on matplotlib Axes leaves them in the data's coordinates. Every position is read off the pixels."""

import pickle
from datetime import date, timedelta

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import treeviz
from tests.reporting import noisy

pytestmark = pytest.mark.filterwarnings("error")

ACCENT, STAR, LONE = "#b0234b", "#00ff00", "#ff00ff"
SIZES = [(6.4, 4.8), (11, 4), (4.5, 7)]
DAYS = [date(2020, 1, 1) + timedelta(days=30 * at) for at in range(40)]
# The values of one feature in 40 rows. The row at `LONE_ROW` is the only one of its class.
SIDES = {
    "numbers": [round(1 + 0.17 * at, 2) for at in range(40)],
    "skewed": [round(1.35**at, 2) for at in range(40)],
    "gaps": [None, None, *(at / 4 - 3 for at in range(38))],
    "dates": DAYS,
}
LONE_ROW = 27


def pixels(figure, colour):
    """The columns and rows of the pixels that have this colour."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = np.asarray(canvas.buffer_rgba())[..., :3].astype(int)
    rows, columns = np.nonzero(np.abs(image - 255 * np.array(to_rgb(colour))).max(axis=2) < 30)
    assert len(rows)
    return columns, rows


def centre(figure, colour):
    return [(own.min() + own.max()) / 2 for own in pixels(figure, colour)]


def assert_star_is_on(colour, figure, star):
    for size in SIZES:
        figure.set_size_inches(size)
        star.set_visible(True)
        found = centre(figure, STAR)
        star.set_visible(False)
        assert found == pytest.approx(centre(figure, colour), abs=2)


def mark(ax, x, y):
    return ax.plot([x], [y], "o", color=STAR)[0]


@pytest.mark.parametrize("layout", [None, "constrained"])
@pytest.mark.parametrize(("across", "up"), [("numbers", "skewed"), ("skewed", "gaps"), ("dates", "numbers")])
def test_a_point_lands_on_the_row_with_its_values(across, up, layout):
    table = {"a": SIDES[across], "b": SIDES[up], "y": ["lone" if at == LONE_ROW else "usual" for at in range(40)]}
    tree = treeviz.fit(table, algorithm="cart", prune=False)
    figure = Figure(layout=layout, dpi=150)
    ax = figure.subplots()
    treeviz.chart("regions", tree, table, ax=ax, feature=["a", "b"], colors={"lone": LONE}, legend=False)
    ax.set_title("A title")
    assert_star_is_on(LONE, figure, mark(ax, SIDES[across][LONE_ROW], SIDES[up][LONE_ROW]))


def test_a_category_is_found_by_its_name():
    table = {"x": [1.5, 2.5, 3.5, 4.5, 2.2], "town": ["Ely", "Ely", "Ayr", "Ayr", "Rye"], "y": [*"aaaa", "lone"]}
    figure = Figure(dpi=150)
    options = {"feature": ["x", "town"], "colors": {"lone": LONE}, "legend": False}
    ax = treeviz.chart("regions", treeviz.fit(table, algorithm="id3"), table, ax=figure.subplots(), **options)
    assert_star_is_on(LONE, figure, mark(ax, 2.2, "Rye"))


def test_a_point_lands_on_the_best_threshold():
    table = {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": list("aabbbbbb")}
    figure = Figure(dpi=150)
    ax = treeviz.chart("thresholds", treeviz.fit(table, algorithm="id3"), table, ax=figure.subplots(), legend=False)
    # The cut at 2.5 parts the classes, so it gains all the entropy of 2 against 6.
    star = mark(ax, 2.5, 0.8113)
    for size in SIZES:
        figure.set_size_inches(size)
        star.set_visible(True)
        x, y = centre(figure, STAR)
        star.set_visible(False)
        columns, rows = pixels(figure, ACCENT)
        radius = np.ptp(columns) / 2
        assert (x, y) == pytest.approx((columns.min() + radius, rows.min() + radius), abs=2)


@pytest.mark.parametrize("options", [{"max_depth": 3}, {"min_leaf": 1}], ids=["linear", "log"])
def test_a_point_lands_in_the_ring_of_the_pruning_chart(options):
    table = noisy(rows=600)
    options |= {"algorithm": "cart", "cv": 3}
    chosen = treeviz.pruning_curve(table, **options).chosen
    ax = Figure().subplots()
    treeviz.chart("pruning", treeviz.fit(table, **options), table, ax=ax, cv=3, legend=False)
    assert ax.get_xscale() == ("linear" if "max_depth" in options else "log")
    page = ax.artists[0].page.figure.pages[0]
    boxes = ((group, one) for group in page.groups for one in group.marks if getattr(one, "radius", 0))
    ((group, ring),) = ((group, one) for group, one in boxes if one.stroke == ACCENT)
    from_corner = np.array([group.x + ring.x + ring.radius, -group.y - ring.y - ring.radius]) * ax.figure.dpi / 72
    assert ax.transData.transform((chosen.leaves, chosen.held_out_error)) == pytest.approx(
        from_corner + np.array([ax.bbox.x0, ax.bbox.y1]), abs=0.1
    )


def test_a_line_stays_within_the_plot_and_the_figure_can_be_pickled():
    table = {"x": SIDES["skewed"], "z": SIDES["numbers"], "y": ["a"] * 20 + ["b"] * 20}
    figure = Figure()
    ax = treeviz.chart("regions", treeviz.fit(table), table, ax=figure.subplots(), feature=["x", "z"])
    ax.axvline(100, color=STAR, linewidth=3)
    _, rows = pixels(figure, STAR)
    # The plot reaches 5% beyond the rows at each end.
    ends = ax.transData.transform([(100, 1 - 0.05 * 6.63), (100, 7.63 + 0.05 * 6.63)])[:, 1]
    assert (rows.max(), rows.min()) == pytest.approx(figure.bbox.height - ends, abs=2)
    assert centre(pickle.loads(pickle.dumps(figure)), STAR) == centre(figure, STAR)
