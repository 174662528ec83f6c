"""Scalar code runs natively, but its crashes are the kernel's faults and not the host's."""

SOURCE = """#include <bang.h>
__mlu_func__ int deep(volatile int* p) { volatile int here[64] = {*p}; return deep(here) + *p; }
__mlu_global__ void kernel(int kind, int zero, int* null) {
  __nram__ int a[32];
  __bang_write_zero(a, 32);
  if (taskId != 2) return;
  if (kind == 0) printf("%d", null[4]);
  if (kind == 1) printf("%d", (taskId + 7) / zero);
  if (kind == 2) printf("%d", deep(a));
  if (kind == 3) __builtin_trap();
}
int main(int, char** argv) {
  kernel<<<{4, 1, 1}, cnrtFuncTypeBlock, nullptr>>>(atoi(argv[1]), 0, nullptr);
  printf("%s", cnrtGetErrorName(cnrtQueueSync(nullptr)));
  if (atoi(argv[1]) == 4) *(volatile int*)argv[2] = 1;
}
"""


def test_a_crash_names_the_kernel_and_the_task(shell):
    shell.write("crash.mlu", SOURCE)
    shell.succeed("cncc crash.mlu -O2 -o crash")
    after = "scalar code after crash.mlu:5:3 "
    cases = [
        (0, "on", "crash.mlu:7:31: ", "null pointer"),
        (0, "off", after, "uses address 0x10"),
        (1, "on", "crash.mlu:8:44: ", "divides an integer by zero"),
        (2, "on", after, "overflows its stack"),
        (3, "on", after, "a trap"),
    ]
    for kind, check, place, reason in cases:
        result = shell.fail(f"./crash {kind}", TWINPU_CHECK=check)
        assert (result.returncode, result.stdout) == (1, "cnrtErrorQueue")
        assert place in result.stderr
        assert reason in result.stderr
        assert "(kernel kernel, task 2)" in result.stderr

    assert shell.succeed("./crash 4; echo $?").stdout == "139\n"
