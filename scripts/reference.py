"""Prints docs/DIALECT-builtins.md, from the tables that define the builtins."""

import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

# In the order of isa::Type. The last stands for builtins that have no choice of type.
TYPES = (
    "i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 i4 tf32 "
    "e4m3 e5m2 e8m0 hif8 e2m1 e1m2 f64 c32 c64 yes"
)
ROUNDING = re.compile(r"_(tz|oz|up|dn|rd|rm|rn|rna|rz|ru|ro|rh)(_sat)?$")
BANG_HEAD = """# BANG C builtins

`make reference` writes this page from the tables that define the builtins. The Developer Guide has
their parameters, and [BANG C](bang.md) says how twinpu reads it.

A chip's column has the element types that the builtin takes there. It says "yes" if the name or the
meaning decides them, and is empty if the chip lacks the builtin. `i8` is `int8_t`, `u8` is
`uint8_t`, `f16` is `half`, and so on. A name with [rounding suffixes](bang.md#roundings) after it
stands for one builtin with each, and "bare" for the name alone. A card's error is the average
relative one that the guide gives; twinpu computes accurately.
"""
ASCEND_HEAD = """# Ascend C builtins

`make reference` writes this page from the tables that define the API. The vendor's manual has the
parameters, and [Ascend C](ascend.md) says how twinpu reads it.

A chip's column has the element types that the names take there, in at least one form. It says "yes"
if the name or the meaning decides them, and is empty if the chip lacks the names. `i8` is `int8_t`,
`f16` is `half`, `c32` is `complex32`, and so on. A class's members follow its name. The C API's
calls also have the twins with `_sync` that the manual gives them.
"""


class Dialect(NamedTuple):
    head: str
    compiler: str
    suffix: str
    chips: dict[str, str]  # a flag for each column
    headers: tuple[str, ...] = ()


DIALECTS = {
    "bang": Dialect(
        BANG_HEAD,
        "cncc",
        ".mlu",
        {f"{chip[0]}xx": f"--bang-mlu-arch=mtp_{chip}" for chip in ("270", "372", "592")},
    ),
    "ascend": Dialect(
        ASCEND_HEAD,
        "bisheng",
        ".asc",
        {chip: f"--npu-arch={chip}" for chip in ("dav-2201", "dav-3510")},
        (
            "c_api/asc_simd.h",
            "kernel_operator_list_tensor_intf.h",
            "tensor_api/tensor.h",
            "simt_api/asc_simt.h",
            "simt_api/cooperative_groups.h",
            "tikicpulib.h",
            "utils/debug/asc_dump.h",
        ),
    ),
}


class Entry(NamedTuple):
    section: str
    name: str
    pipe: str
    note: str
    types: tuple[int, ...]  # a set of bits for each chip


def listing(build: Path, name: str, chip: str) -> list[list[str]]:
    dialect = DIALECTS[name]
    headers = [*dialect.headers, Path(__file__).with_name("list_builtins.h").resolve()]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "list")
        source = program.with_suffix(dialect.suffix)
        source.write_text("".join(f'#include "{header}"\n' for header in headers))
        flags = ["-O0", f"-DTWINPU_REFERENCE={name}", chip]
        subprocess.run(
            [build / "bin" / dialect.compiler, *flags, source, "-o", program], check=True
        )
        text = subprocess.run([program], check=True, capture_output=True, text=True).stdout
    return [line.split("\t") for line in text.splitlines()]


def entries(build: Path, name: str) -> Iterator[Entry]:
    """Those of the newest chip. An older one lists the same names or fewer."""
    listings: list[dict[tuple[str, int], list[str]]] = []
    for chip in DIALECTS[name].chips.values():
        seen: Counter[str] = Counter()
        listings.append({})
        for line in listing(build, name, chip):
            seen[line[1]] += 1
            listings[-1][line[1], seen[line[1]]] = line
    for key, (section, names, pipe, _, note) in listings[-1].items():
        types = tuple(int(lines[key][3]) if key in lines else 0 for lines in listings)
        yield Entry(section, names, pipe, note.rstrip("."), types)


def as_code(names: str) -> str:
    return ", ".join(f"`{name}`" for name in names.split())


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
        found = suffixes[entry._replace(name=stem)]
        if (suffix := entry.name.removeprefix(stem)) not in found:
            found.append(suffix)
    for entry, found in suffixes.items():
        name = as_code(entry.name + found[0])
        if len(found) > 1:
            name = f"`{entry.name}` " + " ".join(f"`{end}`" if end else "bare" for end in found)
        types = [
            " ".join(short for bit, short in enumerate(TYPES.split()) if bits >> bit & 1)
            for bits in entry.types
        ]
        yield [name, as_text(entry.note), entry.pipe, *types]


def page(build: Path, name: str) -> str:
    sections: dict[str, list[Entry]] = defaultdict(list)
    missing: dict[str, list[str]] = defaultdict(list)
    for entry in entries(build, name):
        if entry.pipe == "missing":
            missing[as_text(entry.note)].append(as_code(entry.name))
        else:
            sections[entry.section].append(entry)
    parts = [
        DIALECTS[name].head.rstrip(),
        "## Missing",
        'The vendor has these, and twinpu refuses them as "not supported by twinpu".',
        table(["Form", "Of"], ([form, ", ".join(names)] for form, names in missing.items())),
    ]
    for title, section in sorted(sections.items()):
        parts += [
            f"## {title}",
            table(["Name", "Meaning", "Pipe", *DIALECTS[name].chips], rows(section)),
        ]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(page(Path(sys.argv[1]), sys.argv[2]))
