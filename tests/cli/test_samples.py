"""twinpu test."""

import re
import shlex
import xml.etree.ElementTree as ET

import pytest

# As it is written for a card's container.
CARD_SCRIPT = """#!/bin/bash
export NEUWARE_HOME=/nowhere/neuware
export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$NEUWARE_HOME/lib64
export PATH=$PATH:$NEUWARE_HOME/bin MLU_VISIBLE_DEVICES=0
set -euo pipefail
source /nowhere/venv/bin/activate
pushd "$(dirname "${BASH_SOURCE[0]}")" >/dev/null
cncc "$1" -o "${1%.mlu}" --bang-mlu-arch=mtp_592 -O3 -lm
./"${1%.mlu}"
popd >/dev/null
"""

PASSED = "passed"
NO_VERDICT = "ran, but printed no verdict"
WRONG = "wrong result"


def verdicts(result):
    return dict(re.findall(r"^\[\d+/\d+\] (.*): (.*) \([\d.]+ s\)$", result.stdout, re.M))


def write_scripted(shell, scripts):
    """A lesson whose programs are lines of shell, which is quicker than compiling."""
    shell.write("s/build_eval.sh", 'bash "${1%.mlu}.sh"')
    for name, script in scripts.items():
        shell.write(f"s/{name}.mlu", "int main() {}")
        shell.write(f"s/{name}.sh", script)


def test_our_samples(shell):
    result = shell.succeed("twinpu test Experiments/01_vecadd --chip mtp_270", cwd=shell.root)
    assert verdicts(result) == {
        f"Experiments/01_vecadd {name}.mlu mtp_270": PASSED for name in ("vecadd", "vecadd_minimal")
    }
    result = shell.succeed("twinpu test .", cwd=shell.root / "examples/reg_move")
    assert verdicts(result) == {f". dav-3510 scenario {number} npu": PASSED for number in (1, 2)}
    assert result.stdout.endswith("\n2 passed, 0 failed\n")


def test_causes_of_failure(shell):
    launch = "k<<<{1, 1, 1}, cnrtFuncTypeBlock, nullptr>>>(); cnrtSyncDevice();"
    programs = {
        "good": ('printf(__MLU_NRAM_SIZE__ == 768 ? "PASSED" : "FAILED");', PASSED),
        "warned": ('if (!stdout) printf("FAILED %s", 1);', NO_VERDICT),
        "wrong": ('puts("FAILED");', WRONG),
        "crash": ('puts("PASSED"); fflush(stdout); __builtin_trap();', "crash"),
        "typo": ("int x = ;", "compile error"),
        "lacking": ("__bang_invented();", "not supported by twinpu"),
        "fault": (launch + 'puts("PASSED");', "kernel error"),
    }
    shell.write("课 程/common.h", "#include <stdio.h>")
    shell.write("课 程/s/build_eval.sh", CARD_SCRIPT)
    kernel = "__mlu_global__ void k() { __nram__ int a[4]; __bang_write_zero(a, 64); }"
    shell.write("课 程/s/no_program.mlu", kernel)
    for name, (body, _) in programs.items():
        text = f'#include "../common.h"\n{kernel}\nint main() {{ {body} }}'
        shell.write(f"课 程/s/{name}.mlu", text)
    before = sorted(shell.folder.rglob("*"))

    result = shell.fail("twinpu test '课 程' --chip mtp_372")
    assert verdicts(result) == {
        f"课 程/s {name}.mlu mtp_372": verdict for name, (_, verdict) in programs.items()
    }
    assert "kernel error (1):\n  课 程/s fault.mlu mtp_372\n      fault.mlu:2:" in result.stdout
    assert result.stdout.endswith("\n1 passed, 5 failed, 1 with no verdict\n")
    assert sorted(shell.folder.rglob("*")) == before


def test_printed_verdicts(shell):
    texts = {
        "test pass!": PASSED,
        "验证通过": PASSED,
        "\033[32mPASSED\033[0m": PASSED,
        "3 passed, 0 failed": PASSED,
        "mismatches: 0\nSuccess": PASSED,
        "passed: 3, failed: 0, skipped: 0": PASSED,
        "mismatch count: 0 / 64\nPASS": PASSED,
        "max error: 1e-7\nPASS": PASSED,
        "read input success": NO_VERDICT,
        "done": NO_VERDICT,
        "PASSED\n\033[1;31mFAILED\033[0m": WRONG,
        "PASSED\nTEST_FAILED": WRONG,
        "PASSED\ncase 0 failed": WRONG,
        "PASSED\nMismatch: 0 != 1": WRONG,
        "3 passed, 10 failed": WRONG,
        "test did not pass": WRONG,
        "Result is incorrect": WRONG,
        "验证未通过": WRONG,
        "运行不成功": WRONG,
        "." * 5000 + " FAILED": WRONG,
    }
    scripts = {f"echo {shlex.quote(text)}": verdict for text, verdict in texts.items()}
    scripts["echo PASSED; exit 3"] = "non-zero exit"
    scripts["echo FAILED; exit 255"] = WRONG
    scripts["invented_command"] = "script error"
    write_scripted(shell, dict(enumerate(scripts)))
    found = verdicts(shell.fail("twinpu test s"))
    assert {script: found[f"s {i}.mlu"] for i, script in enumerate(scripts)} == scripts


@pytest.mark.parametrize(("ending", "verdict"), [("wait", "timeout"), ("echo PASSED", PASSED)])
def test_no_process_outlives_its_case(shell, ending, verdict):
    write_scripted(shell, {"a": f"(trap '' TERM; exec sleep 30) & echo $! > ~/pid; {ending}"})
    assert verdicts(shell.run("twinpu test s --timeout 2")) == {"s a.mlu": verdict}
    shell.succeed(
        "timeout 5 sh -c 'while grep -qs State:.[RS] /proc/$(cat pid)/status; do :; done'"
    )


def test_junit_holds_any_output(shell):
    noise = r"printf '<&]]>\x01\x00\xff\xd6\xd0\xef\xbf\xbf\033[0m 中 FAILED end'"
    write_scripted(shell, {"a<&\"'": noise, "b": "echo PASSED"})
    shell.fail("twinpu test s --junit out.xml")
    suite = ET.parse(shell.folder / "out.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert [case.get("name") for case in suite] == ["a<&\"'.mlu", "b.mlu"]
    assert suite[0].find("failure").get("type") == WRONG
    assert re.fullmatch(r"<&]]>.*中 FAILED end", suite[0].find("system-out").text)
    assert suite[1].find("failure") is None


def test_scenarios_chips_and_modes(shell):
    # A stand-in for cmake shows what each case is configured with.
    cmake = '#!/bin/sh\necho "$@" >> log; printf "#!/bin/sh\\necho pass" > demo; chmod +x demo'
    shell.write("bin/cmake", cmake).chmod(0o755)
    shell.write("p/CMakeLists.txt", "find_package(ASC)\nadd_executable(demo ${SCENARIO_NUM}.asc)")
    shell.write(
        "p/README.md",
        """```bash
        SCENARIO_NUM=1
        cmake -DSCENARIO_NUM=$SCENARIO_NUM ..; make -j
        ./demo | grep pass && head -1 log >> ~/seen
        ```
        | `SCENARIO_NUM` | `1`-`2`, `4` | 9 |
        | `CMAKE_ASC_ARCHITECTURES` | `dav-2201`, `dav-3510` | |""",
    )
    found = verdicts(shell.succeed("PATH=$PWD/bin:$PATH twinpu test p --mode npu,sim"))
    cases = [(c, s, m) for c in ("dav-2201", "dav-3510") for s in "124" for m in ("npu", "sim")]
    assert found == {f"p {c} scenario {s} {m}": PASSED for c, s, m in cases}
    assert sorted((shell.folder / "seen").read_text().splitlines()) == sorted(
        f"-DCMAKE_ASC_ARCHITECTURES={c} -DCMAKE_ASC_RUN_MODE={m} .. -DSCENARIO_NUM={s}"
        for c, s, m in cases
    )
    assert len(verdicts(shell.succeed("PATH=$PWD/bin:$PATH twinpu test p --chip dav-2201"))) == 3


def test_a_project_may_refuse_a_chip_in_a_scenario_that_its_readme_assigns(shell):
    shell.write(
        "p/CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.16)
        if(SCENARIO_NUM EQUAL 7)
          message(FATAL_ERROR "This scenario is not for dav-2201")
        endif()
        message(FATAL_ERROR "No such file")
        find_package(ASC)
        add_executable(demo a.asc)""",
    )
    commands = "SCENARIO_NUM=1\ncmake -DSCENARIO_NUM=$SCENARIO_NUM ..; make\n./demo"
    shell.write("p/README.md", f"```bash\n{commands}\n```\nOr SCENARIO_NUM=7.")
    result = shell.fail("twinpu test p --junit out.xml")
    assert verdicts(result) == {
        "p dav-2201 scenario 1 npu": "configure error",
        "p dav-2201 scenario 7 npu": "skipped, as its project refuses this chip",
    }
    assert result.stdout.endswith("\n0 passed, 1 failed, 1 skipped\n")
    assert len(ET.parse(shell.folder / "out.xml").findall(".//skipped")) == 1


ASSERTION = "k.asc:1:1: error: assert failed: x > 0 (kernel k, block 0) [assertion]"


@pytest.mark.parametrize(
    ("printed", "shown", "verdict"),
    [
        ("one 0x10\n[AIV Block 0/8] two", "two\n...\none 0xff", PASSED),
        ("one", "one\ntwo", NO_VERDICT),
        ("one\nFAILED", "one", WRONG),
        (ASSERTION, "Assertion `x > 0' failed.", PASSED),
        (ASSERTION, "Assertion `x > 1' failed.", "kernel error"),
    ],
)
def test_a_sample_may_print_what_its_readme_shows(shell, printed, shown, verdict):
    shell.write("bin/cmake", "#!/bin/sh\ncp ~/bin/demo .").chmod(0o755)
    status = int(printed == ASSERTION)
    shell.write("bin/demo", f"#!/bin/sh\n[ $1 ] && echo '{printed}'; exit {status}").chmod(0o755)
    shell.write("p/CMakeLists.txt", "find_package(ASC)\nadd_executable(demo a.asc)")
    commands = "cmake ..; make\nmssanitizer --tool=memcheck ./demo \\\n argument"
    shell.write("p/README.md", f"```bash\n{commands}\n```\nIt prints:\n```\n{shown}\n```\n")
    found = verdicts(shell.run("PATH=$PWD/bin:$PATH twinpu test p"))
    assert list(found.values()) == [verdict]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing", "missing"),
        ("empty", "no samples under 'empty'"),
        ("s --chip mtp_1", "mtp_1"),
        ("s --chip dav-3510", "no samples for those chips"),
        ("s --mode gpu", "gpu"),
        ("s --timeout 0", "--timeout"),
        ("s --junit nowhere/out.xml", "nowhere/out.xml"),
    ],
)
def test_bad_commands(shell, arguments, message):
    write_scripted(shell, {"a": "echo PASSED"})
    (shell.folder / "empty").mkdir()
    assert message in shell.fail(f"twinpu test {arguments}").stderr
