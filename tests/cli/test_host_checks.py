"""The checks of the host's side, beyond the single programs of tests/findings."""

import re

import pytest

HEADLINE = re.compile(r"^(?:\S+?:(\d+):\d+|twinpu): error: (.*) \[([a-z-]+)\]$", re.M)
SET = """#include <bang.h>
#include <string.h>
#include <algorithm>
#include <fstream>
#include <numeric>
#include <thread>
#include <vector>
__mlu_global__ void set(int* to) { *to = 1; }
void launch(int* to, cnrtQueue_t queue) { set<<<{1, 1, 1}, cnrtFuncTypeBlock, queue>>>(to); }
int* zeros(int count) {
  int* memory;
  cnrtMalloc((void**)&memory, 4 * count);
  cnrtMemset(memory, 0, 4 * count);
  return memory;
}
void read(int* from) { int host; cnrtMemcpy(&host, from, 4, cnrtMemcpyDevToHost); }
"""
MAIN = """int main(int one, char** words) {
  const int count = 32 * one, chosen = atoi(words[1]);
  int* device = zeros(count);
  std::vector<int> host(count), other(count);
  cnrtQueue_t queue, second;
  cnrtNotifier_t mark;
  cnrtQueueCreate(&queue), cnrtQueueCreate(&second), cnrtNotifierCreate(&mark);
  CASES
  cnrtSyncDevice();
  return other[one] + host[one] == 12345;
}
"""


def findings(result):
    return HEADLINE.findall(result.stderr)


def run_cases(shell, cases, flags="", **variables):
    """Each case is one line of a main, and is run alone. Yields it with its line and result."""
    lines = [f"if (chosen == {index}) {{ {case} }}" for index, case in enumerate(cases)]
    source = SET + MAIN.replace("CASES", "\n".join(lines))
    first = source[: source.index(lines[0])].count("\n") + 1
    shell.write("a.mlu", source)
    shell.succeed(f"cncc a.mlu -w -o a {flags}")
    for index, case in enumerate(cases):
        yield case, str(first + index), shell.run("./a", str(index), **variables)


FETCH = "cnrtMemcpyAsync(host.data(), device, 128, queue, cnrtMemcpyDevToHost);"
SEND = FETCH.replace("host.data(), device", "device, host.data()").replace("DevToHost", "HostToDev")
SYNC = "cnrtQueueSync(queue);"
MISTAKES = {
    "other[2] = device[one];": "host-access",
    "for (int i = 0; i < count; ++i) for (int j = 0; j < i; ++j) device[j] += i;": "host-access",
    "for (int i = 0; i < count; ++i) if (i == 40) other[2] = device[i];": "host-access",
    "for (int* p = device; *p == 0 && p < device + 9; ++p) ++other[2];": "host-access",
    "memcpy(host.data(), device, 4 * count);": "host-access",
    "std::sort(device, device + count);": "host-access",
    "other[2] = std::accumulate(device, device + count, 0);": "host-access",
    'std::ifstream("a.mlu").rdbuf()->sgetn((char*)device, 8);': "host-access",
    'std::ofstream("out").write((char*)device, 8);': "host-access",
    "cnrtFree(device); other[2] = *device;": "host-access",
    "delete[] device;": "invalid-free",
    FETCH + "other[2] = host[31];": "host-race",
    FETCH + "for (int i = count; i-- > 0;) other[i] += host[i];": "host-race",
    FETCH + "other = host;": "host-race",
    SEND + "std::iota(host.begin(), host.end(), 0);": "host-race",
    SEND + "host.resize(1000);": "host-race",
    SEND + "cnrtMemcpy(host.data(), zeros(1), 4, cnrtMemcpyDevToHost);": "host-race",
    SEND + "cnrtFree(device);": "host-race",
    FETCH + FETCH.replace("queue", "second"): "host-race",
    "int* part = new int[count]; cnrtMemcpyAsync(part + 9, device, 4, queue, cnrtMemcpyDevToHost);"
    "delete[] part;": "host-race",
    "cnrtMemcpy((void*)64, device, 4, cnrtMemcpyDevToHost);": "out-of-bounds",
    "cnrtMemset(device, 0, -4);": "out-of-bounds",
}


@pytest.mark.parametrize("level", ["-O2", "-g"])
def test_a_mistake_is_found_at_the_users_line(shell, level):
    for case, line, result in run_cases(shell, MISTAKES, level):
        found = {(place, kind) for place, _, kind in findings(result)}
        assert (found, result.returncode) == ({(line, MISTAKES[case])}, 1), case + result.stderr


def test_checks_off_finds_nothing(shell):
    harmless = [case for case in MISTAKES if not re.search(r"delete|Free|resize", case)]
    for case, _, result in run_cases(shell, harmless, TWINPU_CHECK="off"):
        assert (result.stderr, result.returncode) == ("", 0), case


CORRECT = [
    "for (int i = 0; i < count; ++i) if (host[i] != 0) other[i] = device[i];",
    "for (int i = 0; i < count - 64; ++i) device[i] = i;",
    "memcpy(device, host.data(), count - 64);",
    FETCH + "for (int i = 32; i < count; ++i) host[i] = i;",
    FETCH + "for (int i = 0; i < count; ++i) if (i >= 32 + other[i]) ++host[i];",
    SEND + "other[2] = std::accumulate(host.begin(), host.end(), 0);",
    FETCH + SYNC + "other = host;",
    FETCH + "while (cnrtQueueQuery(queue) != cnrtSuccess) {} other = host;",
    FETCH + "cnrtPlaceNotifier(mark, queue); while (cnrtQueryNotifier(mark)) {} other = host;",
    FETCH + "cnrtPlaceNotifier(mark, queue); cnrtQueueWaitNotifier(mark, second, 0);"
    "cnrtQueueSync(second); other = host;",
    "host[0] = 1;" + FETCH + "while (*(volatile int*)host.data()) {} other[2] = host[0];",
    "launch(device, queue); cnrtPlaceNotifier(mark, queue); launch(device + 1, queue);"
    "cnrtWaitNotifier(mark); read(device);",
    "launch(device, queue); launch(device + 1, second); read(device + 2);",
    "launch(device, queue); std::thread([&] {" + SYNC + "}).join(); read(device);",
    "launch(device, queue); cnrtFree(device); for (int i = 0; i < 3000; ++i) cnrtFree(zeros(1));",
    "for (int i = 0; i < 200; ++i) { cnrtQueueCreate(&queue); launch(device, queue);"
    + SYNC
    + "cnrtQueueDestroy(queue); }",
    "std::vector<std::thread> all; for (int t = 0; t < 4; ++t) all.emplace_back([&, t] {"
    "for (int i = 0; i < 300; ++i) { launch(device + t, queue);" + SYNC + "read(device + t); } });"
    "for (auto& thread : all) thread.join();",
]


@pytest.mark.parametrize("level", ["-O2", "-g"])
def test_correct_code_has_no_finding(shell, level):
    for case, _, result in run_cases(shell, CORRECT, level):
        assert (result.stderr, result.returncode) == ("", 0), case


def test_a_race_is_found_whoever_comes_first(shell):
    cases = [
        "launch(device, queue); read(device);",
        "launch(device, queue); std::this_thread::sleep_for(std::chrono::milliseconds(200));"
        "read(device);",
        "launch(device, queue); read(device); exit(1);",
    ]
    (report,) = {result.stderr for _, _, result in run_cases(shell, cases)}
    assert "which kernel set may still be writing [host-race]" in report


def test_a_race_is_found_after_many_launches(shell):
    case = (
        "int* all = zeros(100000); for (int i = 0; i < 100000; ++i) {"
        "launch(all + i, i % 2 ? queue : second); read(device); } read(all + 99000);"
    )
    ((_, _, result),) = run_cases(shell, [case])
    ((_, message, _),) = findings(result)
    assert message.startswith("cnrtMemcpy reads bytes [396000, 396004) of 'memory'")


def test_host_loops_are_still_vectorised(shell):
    shell.write("a.mlu", "void twice(float* x, int n) { for (int i = 0; i < n; ++i) x[i] *= 2; }")
    code = shell.succeed("cncc a.mlu -S -emit-llvm -o -").stdout
    assert "x float>" in code
    assert "twinpu_host_access" in code


CALLS = {
    "cncc a.mlu": (
        """#include <bang.h>
        int main() {
          char *device, *pinned, host[8];
          cnrtMalloc((void**)&device, 8), cnrtHostMalloc((void**)&pinned, 8);
          for (int code : {cnrtMemcpy(host, device + 4, 8, cnrtMemcpyDevToHost),
                           cnrtMemcpy(host, device, 4, cnrtMemcpyHostToDev),
                           cnrtFree(device + 1), cnrtFree(pinned), cnrtFreeHost(host),
                           cnrtFree(device), cnrtFree(device)}) printf("%d ", code);
        }""",
        "100006 100006 100006 100006 100006 0 100006 ",
    ),
    "bisheng --npu-arch=dav-2201 a.asc": (
        """#include "acl/acl.h"
        int main() {
          char *device, *pinned, host[8];
          aclrtSetDevice(0), aclrtMallocHost((void**)&pinned, 8);
          aclrtMalloc((void**)&device, 8, ACL_MEM_MALLOC_HUGE_FIRST);
          for (int code : {aclrtMemcpy(device, 4, host, 8, ACL_MEMCPY_HOST_TO_DEVICE),
                           aclrtMemcpyAsync(pinned, 4, device, 4, ACL_MEMCPY_HOST_TO_DEVICE, 0),
                           aclrtFree(device + 1), aclrtFree(pinned), aclrtFreeHost(host),
                           aclrtFreeHost(pinned), aclrtFreeHost(pinned)}) printf("%d ", code);
          aclrtResetDevice(0);
        }""",
        "100000 100000 100000 100000 100000 0 100000 ",
    ),
}


@pytest.mark.parametrize("command", CALLS)
def test_a_refused_call_returns_the_vendors_code(shell, command):
    source, codes = CALLS[command]
    shell.write(command.split()[-1], "#include <cstdio>\n#include <initializer_list>\n" + source)
    shell.succeed(f"{command} -o a")
    result = shell.fail("./a")
    assert result.stdout == codes
    kinds = [kind for _, _, kind in findings(result)]
    assert kinds == ["out-of-bounds", "copy-direction", *["invalid-free"] * 4]
    assert shell.succeed("./a", TWINPU_CHECK="off").stdout == codes


def test_a_main_from_another_compiler_has_findings_but_no_places(shell):
    shell.write("k.mlu", SET + "void release(int* memory) { cnrtFree(memory); }")
    shell.write(
        "main.cpp",
        """#include <cnrt.h>
        #include <sys/mman.h>
        int* zeros(int); void release(int*); void launch(int*, cnrtQueue_t);
        int main() {
          int *first = zeros(1), *second = zeros(1), host;
          release(first);
          cnrtFree(first);
          launch(second, nullptr);
          cnrtMemcpy(&host, second, 4, cnrtMemcpyDevToHost);
          cnrtQueueSync(nullptr);
          void* gone = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
          cnrtMemcpyAsync(second, gone, 4, nullptr, cnrtMemcpyHostToDev);
        }""",
    )
    shell.succeed(f"g++ -c main.cpp -I'{shell.prefix}/neuware/include' && cncc k.mlu main.o -o a")
    assert [(line, text.split()[0], kind) for line, text, kind in findings(shell.fail("./a"))] == [
        ("", "cnrtFree", "invalid-free"),
        ("", "cnrtMemcpy", "host-race"),
        ("", "cnrtMemcpyAsync", "host-race"),
    ]


def test_a_limit_on_address_space_is_no_obstacle(shell):
    shell.write("a.mlu", SET + "int main() { *zeros(1 << 20) = 1; }")
    assert "[host-access]" in shell.fail("cncc a.mlu -o a && ulimit -v 4000000 && ./a").stderr


def test_twinpu_test_fails_a_sample_with_a_finding(shell):
    shell.write("s/a.mlu", SET + 'int main() { *zeros(1) = 1; puts("passed"); }')
    shell.write("s/build_eval.sh", "cncc a.mlu -o a; ./a; true\n")
    output = shell.fail("twinpu test s").stdout
    assert "[host-access]" in output
    assert "0 passed, 1 failed" in output
