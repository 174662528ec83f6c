"""A kernel that never ends, on a time limit and on Ctrl-C."""

import signal
import subprocess

import pytest

# The loop counts, so it never yields.
SOURCE = """#include <bang.h>
#include <signal.h>
#include <unistd.h>
__mlu_global__ void spin(int* started, unsigned long turns) {
  __nram__ volatile int last;
  __gdramset(started, 1, 1);
  for (unsigned long i = 0; i < turns; ++i) last = i;
}
int main(int count, char** words) {
  const char mode = count > 1 ? words[1][0] : 's';
  int *started, seen = 0;
  cnrtMalloc((void**)&started, 4), cnrtMemset(started, 0, 4);
  if (mode == 'h') signal(SIGINT, [](int) { _exit(7); });
  spin<<<{1, 1, 1}, cnrtFuncTypeBlock, nullptr>>>(started, mode == 'e' ? 1 : -1);
  while (!seen) cnrtMemcpy(&seen, started, 4, cnrtMemcpyDevToHost);
  if (mode == 'e') cnrtQueueSync(nullptr);
  puts("started"), fflush(stdout);
  cnrtQueueSync(nullptr);
  sleep(count > 2 ? 2 : 100);
}
"""
HEADLINE = "spin.mlu:14:3: error: kernel spin is still running when "


def interrupt(shell, mode):
    shell.write("spin.mlu", SOURCE)
    shell.succeed("cncc spin.mlu -o spin")
    with subprocess.Popen(
        ["env", "--default-signal=INT", "TWINPU_CHECK=off", shell.folder / "spin", mode],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert process.stdout.readline() == "started\n"
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    return process.returncode, errors


def test_ctrl_c_shows_the_cores(shell):
    status, errors = interrupt(shell, "spinning")
    assert status == -signal.SIGINT
    assert errors.startswith(HEADLINE + "the program is interrupted [timeout]")
    assert "spin.mlu:6:3: note: __gdramset " in errors


@pytest.mark.parametrize(("mode", "status"), [("ended", -signal.SIGINT), ("handled", 7)])
def test_ctrl_c_is_otherwise_left_alone(shell, mode, status):
    assert interrupt(shell, mode) == (status, "")


@pytest.mark.parametrize("check", ["on", "off"])
def test_run_with_a_limit(shell, check):
    shell.write("spin.mlu", SOURCE)
    result = shell.fail("twinpu run spin.mlu --timeout 1", TWINPU_CHECK=check)
    assert HEADLINE + "a time limit of 1 s passes [timeout]" in result.stderr
    assert "(kernel spin, task 0)" in result.stderr


def test_the_limit_is_not_on_the_host(shell):
    shell.write("spin.mlu", SOURCE)
    shell.succeed("twinpu run spin.mlu --timeout 1 -- ended briefly", TWINPU_CHECK="off")


def test_what_waiting_cores_printed_is_shown(shell):
    shell.write(
        "a.mlu",
        """#include <bang.h>
        __mlu_global__ void wait() { printf("%d ", taskId); for (volatile int i = 1; i;) {} }
        int main() { wait<<<{2, 1, 1}, cnrtFuncTypeBlock, nullptr>>>(); }""",
    )
    assert shell.fail("twinpu run a.mlu --timeout 1").stdout == "0 1 "


def test_twinpu_test_shows_the_cores(shell):
    shell.write("s/spin.mlu", SOURCE)
    shell.succeed("cncc spin.mlu -o spin", cwd=shell.folder / "s")
    shell.write("s/build_eval.sh", "./spin\n")
    output = shell.fail("twinpu test s --timeout 4").stdout
    assert "timeout (1)" in output
    assert HEADLINE in output
    assert "(kernel spin, task 0)" in output
