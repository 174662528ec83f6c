"""How findings are shown, folded, suppressed and written as SARIF, whatever their kind."""

import json
import re
from urllib.parse import unquote

import pytest

OVERLAP = "__bang_transpose(a, a, 8, 8);"


def program(body, main="", head=""):
    return f"""{head}#include <bang.h>
__nram__ float a[64];
__mlu_global__ void kernel() {{ __bang_write_zero(a, 64);
{body}
}}
int main() {{
  for (int i = 0; i < 3; ++i) kernel<<<{{4, 1, 1}}, cnrtFuncTypeBlock, nullptr>>>();
  cnrtQueueSync(nullptr);
  {main}
}}
"""


def build(shell, source, name="k.mlu", binary="k"):
    shell.write(name, source)
    shell.succeed("cncc", name, "-w", "-o", binary)


def results(shell, name="log.sarif"):
    log = json.loads((shell.folder / name).read_bytes().decode())
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    return run["results"]


def place(location):
    physical = location["physicalLocation"]
    return unquote(physical["artifactLocation"]["uri"]), *physical["region"].values()


def test_a_moved_binary_shows_its_line_once(shell):
    build(shell, program(f"  {OVERLAP}"))
    (shell.folder / "k.mlu").unlink()
    headline, line, caret, fix = shell.fail("./k").stderr.splitlines()
    assert re.fullmatch(r"k.mlu:4:3: error: __bang_transpose .* 3 more\) \[overlap\]", headline)
    assert (line, caret) == (f"    4 |   {OVERLAP}", "      |   ^")
    assert fix.startswith("fix: ")


def test_the_number_shown_has_a_limit(shell):
    build(shell, program(f"{OVERLAP}\n" * 60))
    errors = shell.fail("./k", TWINPU_REPORT="log.sarif").stderr
    assert errors.count("[overlap]") == len(results(shell)) == 50
    assert errors.endswith("twinpu: error: there are more than 50 errors; the rest are not shown\n")


def test_warnings_do_not_crowd_out_an_error(shell):
    build(shell, program("__bang_add(a + 1, a, a, 8);\n" * 60 + OVERLAP))
    errors = shell.fail("./k", TWINPU_REPORT="log.sarif").stderr
    assert "more than 50 warnings" in errors
    assert [result["level"] for result in results(shell)] == ["warning"] * 50 + ["error"]


def test_checks_off_finds_nothing(shell):
    build(shell, program(OVERLAP))
    assert shell.succeed("./k", TWINPU_CHECK="off").stderr == ""


@pytest.mark.parametrize(
    "comment",
    [
        "// twinpu-ignore: overlap",
        "/* twinpu-ignore: overlap*/",
        "// in place, twinpu-ignore: pipe-race,overlap (it is symmetric, so far)",
        "// twinpu-ignore: overlap\r",
    ],
)
def test_a_comment_suppresses_its_kind(shell, comment):
    build(shell, program(f"{OVERLAP} {comment}"))
    assert shell.succeed("./k", TWINPU_REPORT="log.sarif").stderr == ""
    assert results(shell) == []


@pytest.mark.parametrize(
    ("rest", "warning"),
    [
        ("// twinpu-ignore: pipe-race", None),
        ("\n// twinpu-ignore: overlap", None),
        ('(void)"twinpu-ignore: overlap ";', None),
        ("// twinpu-ignore: overlaps", "names 'overlaps', which is not a kind of finding"),
        ("// twinpu-ignore", "needs a kind of finding after it"),
    ],
)
def test_other_comments_suppress_nothing(shell, rest, warning):
    build(shell, program(f"{OVERLAP} {rest}"))
    errors = shell.fail("./k").stderr
    assert "[overlap]" in errors
    warnings = re.findall(r"^k.mlu:4: warning: twinpu-ignore (.*)", errors, re.MULTILINE)
    assert warnings == ([warning] if warning else [])


LOAD, ADD = "__memcpy_async(a, b, 256, LDRAM2NRAM);", "__bang_add(a, a, a, 64);"
RACE = "__ldram__ float b[64]; __sync();\n" + LOAD + " {}\n" + ADD + " {}"


@pytest.mark.parametrize("end", [0, 1])
def test_either_end_of_a_race_suppresses_it(shell, end):
    build(
        shell, program(RACE.format(*("// twinpu-ignore: pipe-race" * (i == end) for i in (0, 1))))
    )
    assert shell.succeed("./k").stderr == ""


def test_the_other_end_of_a_race_is_a_related_location(shell):
    build(shell, program(RACE.format("", "")))
    shell.fail("./k", TWINPU_REPORT="log.sarif")
    (result,) = results(shell)
    assert place(result["locations"][0])[1:] == (1, 6)
    assert place(result["relatedLocations"][0])[1:] == (1, 5)
    assert "__memcpy_async writes" in result["relatedLocations"][0]["message"]["text"]


@pytest.mark.parametrize(
    ("statement", "kind"),
    [("assert(taskId < 0);", "assertion"), ("if (taskId == 0) __sync_all();", "divergent-barrier")],
)
def test_what_stops_a_kernel_cannot_be_suppressed(shell, statement, kind):
    source = program(f"{statement}  // twinpu-ignore: {kind}")
    build(shell, source.replace("cnrtFuncTypeBlock", "cnrtFuncTypeUnion1"))
    errors = shell.fail("./k").stderr
    assert f"[{kind}]" in errors
    assert "twinpu-ignore has no effect" in errors


BAD = "\ufffd"
LINES = {
    "crlf": (f"{OVERLAP}\r".encode(), OVERLAP, 0, 1),
    "tabs": (f"\t\t{OVERLAP}\t".encode(), f"        {OVERLAP}", 8, 3),
    "chinese": (f"/*转置*/{OVERLAP}".encode(), f"/*转置*/{OVERLAP}", 8, 7),
    "gbk": (f"{OVERLAP}// 啊".encode("gbk"), f"{OVERLAP}// {BAD * 2}", 0, 1),
    "escapes": (f"/*\033[2J\u202e*/{OVERLAP}".encode(), f"/*{BAD}[2J{BAD}*/{OVERLAP}", 9, 10),
    "long": (
        f"{';' * 9000}{OVERLAP}{';' * 9000}".encode(),
        f"...{';' * 120}{OVERLAP:;<120}...",
        123,
        9001,
    ),
}


@pytest.mark.parametrize("case", LINES)
def test_any_line_gives_clean_text(shell, case):
    source, shown, indent, column = LINES[case]
    name = "my 核 #1/k%.mlu"
    build(shell, program("BODY").encode().replace(b"BODY", source), name)
    errors = shell.fail("./k", TWINPU_REPORT="log.sarif").stderr
    assert errors.startswith(f"{name}:4:")
    assert errors.split("\n")[1:3] == [f"    4 | {shown}", f"      | {' ' * indent}^"]
    (result,) = results(shell)
    assert place(result["locations"][0]) == (f"file://{shell.folder}/{name}", column, 4)


def test_a_byte_order_mark_takes_no_column(shell):
    first = "__mlu_func__ void f(float* a) { "
    build(shell, program("f(a);", head=f"\ufeff{first}{OVERLAP} }}\n"))
    lines = shell.fail("./k", TWINPU_REPORT="log.sarif").stderr.splitlines()
    assert lines[1:3] == [f"    1 | {first}{OVERLAP} }}", f"      | {' ' * len(first)}^"]
    assert place(results(shell)[0]["locations"][0])[1:] == (len(first) + 1, 1)


def test_sarif_survives_a_crash_and_a_change_of_folder(shell):
    head = '#include <signal.h>\n#include <unistd.h>\nint moved = chdir("/");\n'
    build(shell, program(OVERLAP, "raise(SIGKILL);", head))
    assert shell.run("./k", TWINPU_REPORT="log.sarif").returncode != 0
    (result,) = results(shell)
    assert (result["ruleId"], result["level"]) == ("overlap", "error")
    assert place(result["locations"][0])[0] == "k.mlu"
    assert "Fix: " in result["message"]["text"]


def test_a_later_run_replaces_the_log_unless_another_process_holds_it(shell):
    for name, body in {"one": OVERLAP, "two": OVERLAP, "clean": ""}.items():
        build(shell, program(body), f"{name}.mlu", name)
    shell.write("log.sarif", "not JSON")
    shell.run(
        "flock -s log.sarif sh -c './one & ./two & ./one & wait; ./clean'",
        TWINPU_REPORT="log.sarif",
    )
    files = sorted(place(result["locations"][0])[0] for result in results(shell))
    assert files == [f"file://{shell.folder}/{name}.mlu" for name in ("one", "two")]
    shell.succeed("./clean", TWINPU_REPORT="log.sarif")
    assert results(shell) == []


def test_twinpu_test_gathers_its_cases_under_their_own_paths(shell):
    for name in ("one", "two"):
        shell.write(f"samples/{name}/k.mlu", program(OVERLAP))
        shell.write(f"samples/{name}/build_eval.sh", "cncc k.mlu -o k && ./k\n")
    output = shell.fail("twinpu test samples", TWINPU_REPORT="log.sarif").stdout
    assert "kernel error (2)" in output
    files = sorted(place(result["locations"][0])[0] for result in results(shell))
    assert files == [f"file://{shell.folder}/samples/{name}/k.mlu" for name in ("one", "two")]


@pytest.mark.parametrize("path", ["missing/log.sarif", ".", "/dev/null"])
def test_a_log_that_cannot_be_written_is_refused(shell, path):
    build(shell, program(""))
    assert f"TWINPU_REPORT='{path}'" in shell.fail("./k", TWINPU_REPORT=path).stderr


def test_a_compiler_leaves_no_log(shell):
    shell.write("k.mlu", program(""))
    shell.succeed("cncc -c k.mlu", TWINPU_REPORT="log.sarif")
    assert not (shell.folder / "log.sarif").exists()
