"""The table of results, in Markdown."""

from typing import NamedTuple, Sequence


class Row(NamedTuple):
    figure: str
    measured: str
    target: str = ""
    met: bool | None = None


def at_most(figure: str, value: float, limit: float, unit: str, basis: str = "") -> Row:
    return Row(figure, _amount(value, unit, basis), f"at most {limit:g}{unit}", value <= limit)


def at_least(figure: str, value: float, limit: float, unit: str, basis: str = "") -> Row:
    return Row(figure, _amount(value, unit, basis), f"at least {limit:g}{unit}", value >= limit)


def _amount(value: float, unit: str, basis: str) -> str:
    return f"{value:.{2 if value < 10 else 1}f}{unit}" + (f" ({basis})" if basis else "")


def table(rows: Sequence[Row]) -> str:
    verdicts = {None: "", True: "met", False: "**missed**"}
    lines = [("Figure", "Measured", "Target", "Result"), ("---",) * 4]
    lines += [(row.figure, row.measured, row.target, verdicts[row.met]) for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
