"""core/control/layout.c has a line for each member that can't cross the socket unchecked."""

import re

from lab import paths

# The macros that suit a member, by a pattern for its declaration. The first match decides.
NEEDS = [
    (r"[^/[]*\*.*", {"ARRAY", "UNCOUNTED_ARRAY", "POINTER", "POINTER_OR_NULL", "SPAN"}),
    (r"char \w+\[.*", {"TEXT"}),
    (r"bool .*", {"BOOL"}),
    (r"ibc_counter_set .*", {"COUNTERS"}),
    (r"(enum|ibc_detail_set) .*|.*/\* (bits of )?enum ibc_(?!status_field).*", {"UP_TO"}),
]
ROOTS = ["ibc_snapshot", "ibc_event", "ibc_reset", "ibc_control_info"]


def declarations(headers: str, struct: str) -> list[tuple[str, str]]:
    """Each member's name, and its declaration with the comment that follows it."""
    body = re.search(rf"^struct {struct} {{\n(.*?)^}};", headers, re.MULTILINE | re.DOTALL)
    assert body, f"struct {struct} was not found"
    code = re.sub(r"^\t/\*.*?\*/\n", "", body[1], flags=re.MULTILINE | re.DOTALL)
    members = []
    for text, comment in re.findall(r"([^;]+);([ \t]*/\*.*?\*/)?", code, re.DOTALL):
        for part in text.split(","):
            name = re.sub(r"\[.*", "", part).replace("*", " ").split()[-1]
            members.append((name, " ".join(f"{text} {comment}".split())))
    return members


def missing(headers: str, tables: dict[str, str], struct: str) -> list[str]:
    listed = {
        name: macro for macro, name in re.findall(r"(\w+)\(([a-z]\w*)", tables.get(struct, ""))
    }
    gaps = []
    for name, declaration in declarations(headers, struct):
        macros = next((need for pattern, need in NEEDS if re.fullmatch(pattern, declaration)), None)
        if inner := re.match(r"(?:const )?struct (\w+)", declaration):
            gaps += missing(headers, tables, inner[1])
            macros = macros or ({"STRUCT"} if inner[1] in tables else None)
        if macros and listed.get(name) not in macros:
            gaps.append(f"{struct}.{name} needs {' or '.join(sorted(macros))}")
    return gaps


def gaps_in(layout: str) -> set[str]:
    headers = "".join(path.read_text() for path in paths.SOURCE.glob("core/*/*.h"))
    tables = dict(re.findall(r"#define ROW struct (\w+)\n(.*?)#undef ROW", layout, re.DOTALL))
    return {gap for root in ROOTS for gap in missing(headers, tables, root)}


LAYOUT = (paths.SOURCE / "core/control/layout.c").read_text()


def test_every_array_pointer_text_and_enumeration_is_listed():
    assert gaps_in(LAYOUT) == set()


def test_a_missing_line_would_be_noticed():
    for line, member in {
        "ARRAY(peers,": "ibc_snapshot.peers",
        "TEXT(note)": "ibc_requester.note",
        "UP_TO(speed,": "ibc_port_status.speed",
        "STRUCT(ends,": "ibc_problem.ends",
    }.items():
        assert member in {gap.split()[0] for gap in gaps_in(LAYOUT.replace(line, ""))}
