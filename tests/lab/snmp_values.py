"""Reads what Net-SNMP's tools print, when given OUTPUT_FLAGS."""

import re

# Short names, no units, and time as a plain number of ticks.
OUTPUT_FLAGS = "-OsUt"

# An enumeration comes as its label, BITS as a set of labels, and an absent object as None.
Value = int | str | bytes | frozenset[str] | None

_ABSENT = ("No Such ", "No more variables")
_NUMBERS = ("INTEGER", "Counter32", "Counter64", "Gauge32")


def parse_value(text: str) -> Value:
    text = text.strip()
    kind, _, body = text.partition(":")
    body = body.removeprefix(" ")
    if text.startswith(_ABSENT):
        return None
    if text.isdigit():
        return int(text)
    if text == '""':
        return ""
    if kind == "BITS":
        return frozenset(re.findall(r"(\w+)\(\d+\)", body))
    if kind == "Hex-STRING":
        return bytes.fromhex(body)
    if kind in _NUMBERS:
        return int(body) if re.fullmatch(r"-?\d+", body) else body.partition("(")[0]
    if kind in ("STRING", "OID"):
        return body[1:-1] if re.fullmatch(r'".*"', body, re.DOTALL) else body
    raise ValueError(f"cannot read the SNMP value {text!r}")


def parse_bindings(text: str, separator: str = "\n") -> list[tuple[str, Value]]:
    """A value may run over several lines, so bindings are split where a name starts."""
    name = r'[\w.-]+(?:"[^"]*"[\w.]*)*'
    parts = re.split(f"(?:^|{separator})({name}) = ", text)
    return [(name, parse_value(value)) for name, value in zip(parts[1::2], parts[2::2])]
