"""docs/checker.md covers every kind of finding, and quotes programs that are tested."""

import json
import re
from pathlib import Path

HERE = Path(__file__).parent
DOCS = HERE.parent.parent / "docs"
TEXT = (DOCS / "checker.md").read_text()
SECTIONS = dict(re.findall(r"^### `([a-z-]+)`\n(.*?)(?=^##|\Z)", TEXT, re.M | re.S))
BRANCHES = {"#ifdef FIXED": "+", "#ifndef FIXED": "-", "#endif": " "}


def as_diff(program):
    """Each line, marked as in a diff from the faulty program to its twin."""
    mark = " "
    for line in program.read_text().splitlines():
        if line == "#else":
            mark = "+" if mark == "-" else "-"
        mark = BRANCHES.get(line, mark)
        yield mark, line.partition("//")[0].strip()


def test_every_kind_has_a_section_and_programs(shell):
    shell.succeed("twinpu", "run", HERE / "assertion/tiling.asc", "-DFIXED", TWINPU_REPORT="log")
    rules = json.loads((shell.folder / "log").read_text())["runs"][0]["tool"]["driver"]["rules"]
    assert list(SECTIONS) == [rule["id"] for rule in rules]
    assert set(SECTIONS) == {path.parent.name for path in HERE.glob("*/*.txt")}


def test_every_example_is_from_the_program_that_it_links_to():
    for kind, section in SECTIONS.items():
        examples = re.findall(r"\]\(([^)]+)\):\n\n```diff\n(.*?)```", section, re.S)
        assert examples, kind
        for link, example in examples:
            assert (DOCS / link).parent.name == kind
            lines = {(line[0], line[1:].strip()) for line in example.splitlines()}
            assert lines <= set(as_diff(DOCS / link)), link


def test_the_finding_that_is_shown_is_a_snapshot():
    (shown,) = re.findall(r"```text\n(.*?)```", TEXT, re.S)
    snapshot = (HERE / "pipe-race/load_then_compute.asc.txt").read_text()
    assert shown == re.sub(r" *// expect: .*", "", snapshot)
