"""Ceilings on the gain of a column's cuts in regression, found without sorting.

Most columns of a large node are far from winning. Counting their rows into buckets of neighbouring values shows that in
a fraction of the time that scoring every cut takes. The tree is the same as if every column had been scored.
"""

import numpy as np

from treeviz.learn.batch import Batch, Sweep
from treeviz.model.segments import UNIT, Floats, Ints

# With fewer rows in a node or columns in the table, too little is ruled out to pay for the counting.
FEWEST_ROWS, FEWEST_COLUMNS = 8192, 4
MOST_BUCKET_BITS, ROWS_IN_BUCKET = 10, 16
# Far more than rounding, and than the tolerance within which gains tie.
MARGIN = 1e-6
# The sizes of a node's targets, as `Batch.y` has them, add up to at most 1: under half of this.
COUNT_STEP = 4.0
# Distances from a median fall into bands, each this many times as far out as the last, from one of NEAREST_BAND.
BAND_RATIO, NEAREST_BAND = 1.3, 0.004


def suits(sweep: Sweep, columns: Ints) -> bool:
    """Whether ceilings on these columns can be had, and are worth their time."""
    batch = sweep.batch
    is_large = len(batch.rows) >= FEWEST_ROWS * len(batch.runs) and len(columns) >= FEWEST_COLUMNS
    return is_large and batch.even and sweep.ceilings is not None


class ErrorCeilings:
    """On the fall in squared error."""

    def __init__(self, batch: Batch) -> None:
        self.batch, runs = batch, batch.runs
        self.bits = min(MOST_BUCKET_BITS, (len(batch.rows) // len(runs) // ROWS_IN_BUCKET).bit_length())
        self.first = batch.nodes << self.bits
        # One addition a row keeps three sums: the target, its size, and above any sum of sizes the count.
        y = batch.y * UNIT
        self.terms = y + 1j * (np.abs(y) + COUNT_STEP)
        self.extreme = np.maximum.reduceat(np.abs(y), runs.starts)[:, None] * runs.sizes[:, None]

    def of(self, column: int) -> Floats:
        batch, rows = self.batch, self.batch.runs.sizes[:, None]
        shift = max(0, int(batch.data.sizes[column] - 1).bit_length() - self.bits)
        sums = np.zeros((len(rows), 1 << self.bits), dtype=complex)
        np.add.at(sums.reshape(-1), (batch.codes(np.array([column]))[0] >> shift) + self.first, self.terms)
        counts = np.rint(sums.imag / COUNT_STEP)
        after = sums.real.cumsum(axis=1)
        upto = counts.cumsum(axis=1)
        # As in `ErrorSweep`, a cut gains S² / (L·R). Here S is at its largest, and L and R at their least.
        total = np.abs(after)
        left = upto / rows
        right = 1 - upto / rows
        if shift:
            sizes = sums.imag - counts * COUNT_STEP + counts * np.spacing(sums.imag)
            total = np.abs(after - sums.real / 2) + sizes / 2
            left = (upto - counts) / rows
        left = np.maximum(left, 1 / rows)
        right = np.maximum(right, 1 / rows)
        # Near either end it helps that S / L and S / R are means, and so no larger than the most extreme target.
        gains = total * np.minimum(total / (left * right), self.extreme / np.maximum(left, right))
        ceilings: Floats = gains.max(axis=1) + MARGIN
        return ceilings


class AbsoluteCeilings:
    """On the fall in absolute error.

    As a side's answer moves out from the node's median, it gains at the rate of its rows that lie further out less all
    its other rows. Here that rate is taken at the inner edge of each band, and with the best of a bucket's rows.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch, runs = batch, batch.runs
        self.bits = min(MOST_BUCKET_BITS, (len(batch.rows) // len(runs) // (2 * ROWS_IN_BUCKET)).bit_length())
        distances = np.abs(batch.y)
        count = 2 + int(np.log(max(distances.max() / NEAREST_BAND, 1)) / np.log(BAND_RATIO))
        edges = np.append(0, NEAREST_BAND * BAND_RATIO ** np.arange(count))
        self.widths = np.diff(edges)
        # Band 0 has the rows at the median. Rows below it have bands of their own, after those above.
        bands = edges.searchsorted(distances) + (batch.y < 0) * len(edges)
        self.shape = 2, len(edges), len(runs), 1 << self.bits
        self.first = (bands * len(runs) + batch.nodes) << self.bits

    def of(self, column: int) -> Floats:
        batch = self.batch
        shift = max(0, int(batch.data.sizes[column] - 1).bit_length() - self.bits)
        cells = (batch.codes(np.array([column]))[0] >> shift) + self.first
        counts = np.bincount(cells, minlength=np.prod(self.shape)).astype(np.float32).reshape(self.shape)
        further = counts[:, :0:-1].cumsum(axis=1)[:, ::-1]
        rates = 2 * further - counts.sum(axis=(0, 1))
        upto = rates.cumsum(axis=3, dtype=np.float64)
        # Where a bucket holds several values, a cut may give a side only those of its rows that lie further out.
        sides = (upto - rates + further, upto[..., -1:] - upto + further) if shift else (upto, upto[..., -1:] - upto)
        gains = sum(np.einsum("b,sbnk->snk", self.widths, side.clip(0)).max(axis=0) for side in sides)
        return np.asarray(np.max(gains, axis=1) / batch.runs.sizes + MARGIN)
