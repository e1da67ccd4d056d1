"""A p-value with all the digits that a worked calculation needs. Cards print it as papers do, in `numbers`."""

from treeviz.wording import numbers

# The learner keeps no smaller one.
LEAST = 1e-300


def precise_p(value: float, digits: int) -> str:
    """0.0123, 4.56e-7 or < 1e-300."""
    if value <= LEAST:
        return f"< {numbers.exact(LEAST)}"
    if value >= 1e-4:
        return f"{value:#.{max(digits, 2)}g}"
    mantissa, exponent = f"{value:.{max(digits, 2) - 1}e}".split("e")
    return f"{mantissa}e{int(exponent)}"
