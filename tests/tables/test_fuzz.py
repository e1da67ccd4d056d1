"""Whatever a file holds, it gives columns or a message, and large files give what small ones do."""

import io
from unittest import mock

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from treeviz.errors import TreevizError
from treeviz.tables.examples import read_table

NUMBERS = ["1", "2", "0", "-3", "40", "2.5", "0.125", "1e3", "", "NA"]
WORDS = ["a", "b", "Yes", "yes", "是", "", "NA", "EU"]
ODD = [
    *[
        "007",
        "1.234",
        "1,234",
        "1,5",
        "inf",
        "nan",
        "-nan",
        "1e999",
        "+5",
        "5.",
        "１",
        " 7 ",
        "$5",
        "?",
        "#N/A",
        "Total",
    ],
    *['"', '""', '"a,b"', '"a\nb"', ' "x"', '5"', "#", "# c", "\t", "\n", "\r", "\r\n", ",", ";", " ", "\0", "\xa0"],
    *["2024-01-31", "01/02/2024", "0000-00-00", "true", "Note: x", "h0"],
]


@st.composite
def files(draw):
    pools = draw(st.lists(st.sampled_from([NUMBERS, WORDS]), min_size=1, max_size=3))
    rows = draw(st.lists(st.tuples(*map(st.sampled_from, pools)).map(list), min_size=1, max_size=8))
    for odd in draw(st.lists(st.sampled_from(ODD), max_size=3)):
        draw(st.sampled_from(rows))[draw(st.integers(0, len(pools) - 1))] = odd
    delimiter, end = draw(st.sampled_from(",;\t ")), draw(st.sampled_from(["\n", "\r\n"]))
    # The odd cells come after the rows that the reader samples, or among them.
    usual = [[pool[index % 7] or pool[0] for pool in pools] for index in range(draw(st.sampled_from([0, 45])))]
    lines = [[f"h{index}" for index in range(len(pools))], *usual, *rows]
    return end.join(map(delimiter.join, lines)) + end * draw(st.integers(0, 2))


def outcome(text, bulk_bytes):
    with (
        mock.patch("treeviz.tables.delimited.BULK_BYTES", bulk_bytes),
        mock.patch("treeviz.tables.grid.SAMPLE_ROWS", 40),
    ):
        try:
            columns = read_table(io.StringIO(text)).columns
        except TreevizError as error:
            assert "\n" not in str(error)
            return "refused"
    return [(own.name, own.kind, own.categories, np.nan_to_num(own.values, nan=-99).tolist()) for own in columns]


@given(files())
@example("h0 h1\n1 a\n\xa0 b\n")
@example("h0\n" + "1\n2.5\n" * 30 + '"')
@example("h0\n" + "a\nb\n" * 30 + " \n")
@example("h0,h1\n" + "1,a\n2,b\n" * 30 + '"",""\n3,a\n')
@example("h0,h1\n" + "1,a\n2,b\n" * 30 + "-nan,a\n")
@example("h0,h1\n" + "1,a\n2,b\n" * 30 + "007,a\n")
@example("h0\th1\ninf\ta\n007\tb\n")
@example("h0\th1\th2\n\0\tyes\t,\n\n")
def test_both_readers_agree(text):
    assert outcome(text, 0) == outcome(text, 1 << 20)
