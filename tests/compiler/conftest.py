import re
from collections import namedtuple
from functools import partial
from pathlib import Path

import pytest

# Follows the test's own text, so that its line numbers are the test's.
HOST = """
#include <stdio.h>
#ifndef TASKS
#define TASKS 1
#endif
int main() {
  cnrtQueue_t queue;
  int *out, host[32] = {};
  CNRT_CHECK(cnrtQueueCreate(&queue));
  CNRT_CHECK(cnrtMalloc((void**)&out, sizeof host));
  CNRT_CHECK(cnrtMemcpy(out, host, sizeof host, cnrtMemcpyHostToDev));
  cnrtDim3_t dim = {TASKS, 1, 1};
  cnrtFunctionType_t type = TASKS == 4 ? cnrtFuncTypeUnion1 : cnrtFuncTypeBlock;
  LAUNCHES
  CNRT_CHECK(cnrtQueueSync(queue));
  CNRT_CHECK(cnrtMemcpy(host, out, sizeof host, cnrtMemcpyDevToHost));
  printf("\\nout:");
  for (int value : host) printf(" %d", value);
}
"""


class Bang:
    """Programs whose kernels write to `out`, 32 integers that start as zero."""

    def __init__(self, shell):
        self.shell = shell

    @staticmethod
    def source(code, launches="k<<<dim, type, queue>>>(out);"):
        return code + HOST.replace("LAUNCHES", launches)

    def build(self, code, flags="", **options):
        self.shell.write("a.mlu", self.source(code, **options))
        return self.shell.succeed(f"cncc a.mlu -o a {flags}")

    def refuse(self, code, flags="", **options):
        self.shell.write("a.mlu", self.source(code, **options))
        errors = self.shell.fail(f"cncc a.mlu -o a {flags}").stderr
        assert not (self.shell.folder / "a").exists()
        return errors

    def run(self, code, flags="", **options):
        self.build(code, flags, **options)
        return self.results()

    def results(self):
        """`out` without its trailing zeros. One thread makes the cores share all that they can."""
        text = self.shell.succeed("timeout 20 ./a", TWINPU_THREADS="1").stdout
        values = [int(word) for word in text.split("out:")[1].split()]
        while values and values[-1] == 0:
            values.pop()
        return values


@pytest.fixture
def bang(shell):
    return Bang(shell)


HERE = Path(__file__).parent
HEADLINE = re.compile(r"^a\.\w+:(\d+):\d+: (?:error|warning): (.*) \[([a-z-]+)\]$", re.M)
TRAITS = ["writes", "tracked", "polls", "overruns", "atomic"]

Access = namedtuple("Access", "how line traits address bytes callee")

# Kernels get `z` and `x`, 1024 zeros each, and n = 100.
BANG = {
    "file": "a.mlu",
    "compiler": "cncc",
    "head": "#include <bang.h>",
    "kernel": "__mlu_global__",
    "host": """int* make() {
      void* memory;
      cnrtMalloc(&memory, 4096);
      cnrtMemset(memory, 0, 4096);
      return (int*)memory;
    }
    #define LAUNCH(k, ...) k<<<{1, 1, 1}, cnrtFuncTypeBlock, nullptr>>>(__VA_ARGS__)
    #define SYNC cnrtSyncDevice()
    #define FETCH(to, from) cnrtMemcpy(to, from, 4096, cnrtMemcpyDevToHost)""",
}
ASCEND = {
    "file": "a.asc",
    "compiler": "bisheng --npu-arch=dav-3510",
    "head": '#include "kernel_operator.h"\nusing namespace AscendC;',
    "kernel": "__global__ __vector__",
    "host": """#include "acl/acl.h"
    int* make() {
      void* memory;
      aclrtSetDevice(0);
      aclrtMalloc(&memory, 4096, ACL_MEM_MALLOC_HUGE_FIRST);
      aclrtMemset(memory, 4096, 0, 4096);
      return (int*)memory;
    }
    #define LAUNCH(k, ...) k<<<1, nullptr, nullptr>>>(__VA_ARGS__)
    #define SYNC aclrtSynchronizeDevice()
    #define FETCH(to, from) aclrtMemcpy(to, 4096, from, 4096, ACL_MEMCPY_DEVICE_TO_HOST)""",
}
MAIN = """
#include <stdio.h>
#include <stdlib.h>
int main(int, char** argv) {
  void (*kernels[])(int*, int*, int) = {KERNELS};
  int *z = make(), *x = make(), host[1024];
  LAUNCH(kernels[atoi(argv[1])], z, x, 100);
  if (SYNC != 0) return 0;
  FETCH(host, z);
  for (int value : host) printf("%d ", value);
}
"""


def read_access(how, line, bits, address, size, callee):
    traits = {name for bit, name in enumerate(TRAITS) if int(bits) >> bit & 1}
    return Access(how, int(line), traits, int(address), int(size), callee)


class Cases:
    """Many small kernels in one program, each on a line of its own and beginning with `start`."""

    def __init__(self, shell, dialect, bodies, flags="", helpers="", start="", spy=False):
        dialect = {"bang": BANG, "ascend": ASCEND}[dialect]
        self.shell = shell
        self.bodies = list(bodies)
        top = f"{dialect['head']}\n{helpers}\n"
        self.first_line = top.count("\n") + 1
        kernels = "".join(
            f"{dialect['kernel']} void k{index}(int* z, int* x, int n) "
            f"{{ {start} {' '.join(body.split())} }}\n"
            for index, body in enumerate(self.bodies)
        )
        names = ", ".join(f"k{index}" for index in range(len(self.bodies)))
        self.source = top + kernels + dialect["host"] + MAIN.replace("KERNELS", names)
        shell.write(dialect["file"], self.source)
        files = f"{dialect['file']} {HERE / 'spy.cpp' if spy else ''}"
        shell.succeed(f"{dialect['compiler']} {files} -w {flags} -o a")

    def line(self, body):
        return self.first_line + self.bodies.index(body)

    def run(self, body, **variables):
        return self.shell.run("./a", str(self.bodies.index(body)), TWINPU_THREADS="1", **variables)

    def findings(self, body):
        """The line, text and kind of each."""
        result = self.run(body)
        found = [(int(line), text, kind) for line, text, kind in HEADLINE.findall(result.stderr)]
        assert found or (result.returncode, result.stderr) == (0, ""), body
        return found

    def accesses(self, body, **variables):
        """What the spy saw."""
        lines = re.findall(r"^spy (.*)", self.run(body, **variables).stdout, re.M)
        return [read_access(*line.split(maxsplit=5)) for line in lines]


@pytest.fixture
def build(shell):
    return partial(Cases, shell)
