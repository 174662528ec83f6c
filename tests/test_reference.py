import re
import sys

import pytest


@pytest.mark.parametrize("dialect", ["bang", "ascend"])
def test_the_reference_is_up_to_date(shell, dialect):
    script = shell.root / "scripts/reference.py"
    page = shell.succeed(sys.executable, script, shell.prefix, dialect).stdout
    assert page == (shell.root / f"docs/{dialect}-builtins.md").read_text(), "run `make reference`"


def test_each_name_of_the_cpp_api_is_in_a_test(shell):
    page = (shell.root / "docs/ascend-builtins.md").read_text()
    rows = re.findall(r"^\| (`.*?) \|.*\|.*\|.*\w.*\|$", page, re.MULTILINE)
    names = set(re.findall(r"`(?:\w+::)?([A-Z]\w+)`", " ".join(rows)))
    tests = [path for path in (shell.root / "tests/ascend").rglob("*.*") if path.suffix != ".pyc"]
    used = set(re.findall(r"\w+", " ".join(path.read_text() for path in tests)))
    assert len(names) > 300
    assert names - used == set()
