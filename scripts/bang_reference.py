"""Prints docs/bang-builtins.md, from the tables that define the builtins."""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

CHIPS = {"2xx": "mtp_270", "3xx": "mtp_372", "5xx": "mtp_592"}
# In the order of isa::Type. The last stands for builtins that have no choice of type.
TYPES = (
    "i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 i4 tf32 "
    "e4m3 e5m2 e8m0 hif8 e2m1 e1m2 f64 c32 c64 yes"
)
ROUNDING = re.compile(r"_(tz|oz|up|dn|rd|rm|rn)$")
HEAD = """# BANG C builtins

`make reference` writes this page from the tables that define the builtins. The Developer Guide has
their parameters, and [BANG C](bang.md) says how twinpu reads it.

A chip's column has the element types that the builtin takes there. It says "yes" if the name or the
meaning decides them, and is empty if the chip lacks the builtin. `i8` is `int8_t`, `u8` is
`uint8_t`, `f16` is `half`, and so on. A name with [rounding suffixes](bang.md#roundings) after it
stands for one builtin with each, and "bare" for the name alone. A card's error is the average
relative one that the guide gives; twinpu computes accurately.
"""


class Entry(NamedTuple):
    section: str
    name: str
    pipe: str
    note: str
    types: tuple[int, ...]  # a set of bits for each chip


def listing(build: Path, chip: str) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "list")
        source = Path(__file__).with_name("list_builtins.mlu")
        flags = ["-O0", "-DTWINPU_REFERENCE=bang", f"--bang-mlu-arch={chip}"]
        subprocess.run([build / "bin/cncc", *flags, source, "-o", program], check=True)
        text = subprocess.run([program], check=True, capture_output=True, text=True).stdout
    return [line.split("\t") for line in text.splitlines()]


def entries(build: Path) -> Iterator[Entry]:
    for lines in zip(*(listing(build, chip) for chip in CHIPS.values()), strict=True):
        section, name, pipe, _, note = lines[-1]
        yield Entry(section, name, pipe, note.rstrip("."), tuple(int(line[3]) for line in lines))


def row(cells: Iterable[str]) -> str:
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)


def table(titles: list[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(map(row, [titles, ["---"] * len(titles), *rows]))


def as_text(note: str) -> str:
    """Puts the names in a note into code spans, where Markdown leaves underscores alone."""
    return re.sub(r"(?<![`\w])__\w+", r"`\g<0>`", note[:1].upper() + note[1:]).replace("|", r"\|")


def rows(section: Iterable[Entry]) -> Iterator[list[str]]:
    """One for each entry, but those that differ only in their rounding share one."""
    suffixes: dict[Entry, list[str]] = defaultdict(list)
    for entry in section:
        stem = ROUNDING.sub("", entry.name)
        suffixes[entry._replace(name=stem)].append(entry.name.removeprefix(stem))
    for entry, found in suffixes.items():
        name = f"`{entry.name}{found[0]}`"
        if len(found) > 1:
            name = f"`{entry.name}` " + " ".join(f"`{end}`" if end else "bare" for end in found)
        types = [
            " ".join(short for bit, short in enumerate(TYPES.split()) if bits >> bit & 1)
            for bits in entry.types
        ]
        yield [name, as_text(entry.note), entry.pipe, *types]


def page(build: Path) -> str:
    sections: dict[str, list[Entry]] = defaultdict(list)
    missing: dict[str, list[str]] = defaultdict(list)
    for entry in entries(build):
        if entry.pipe == "missing":
            missing[as_text(entry.note)].append(f"`{entry.name}`")
        else:
            sections[entry.section].append(entry)
    parts = [
        HEAD.rstrip(),
        "## Missing",
        'The guide has these, and twinpu refuses them as "not supported by twinpu".',
        table(["Form", "Of"], ([form, ", ".join(names)] for form, names in missing.items())),
    ]
    for title, section in sorted(sections.items()):
        parts += [f"## {title}", table(["Name", "Meaning", "Pipe", *CHIPS], rows(section))]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(page(Path(sys.argv[1])))
