"""ASC as a CMake language, through the commands of the vendor's samples."""

import shlex
import shutil

import pytest


def in_environment(shell, commands):
    return f"source {shlex.quote(str(shell.prefix / 'cann/set_env.sh'))}\nset -e\n{commands}"


@pytest.fixture
def sample(shell):
    ignored = shutil.ignore_patterns("build")
    shutil.copytree(
        shell.root / "examples/reg_move", shell.folder, ignore=ignored, dirs_exist_ok=True
    )
    return shell


@pytest.mark.parametrize(
    ("scenario", "mode"),
    [(1, ""), (2, "-DCMAKE_ASC_RUN_MODE=cpu"), (1, "-DCMAKE_ASC_RUN_MODE=sim")],
)
def test_reg_move(sample, scenario, mode):
    commands = f"""
        SCENARIO_NUM={scenario}
        mkdir -p build && cd build;
        cmake {mode} -DCMAKE_ASC_ARCHITECTURES=dav-3510 -DSCENARIO_NUM=$SCENARIO_NUM ..;make -j;
        python3 ../scripts/gen_data.py -scenarioNum=$SCENARIO_NUM
        ./demo
    """
    assert sample.succeed(in_environment(sample, commands)).stdout.endswith("test pass!\n")

    golden = sample.folder / "build/output/golden.bin"
    data = golden.read_bytes()
    golden.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    assert sample.fail("cd build && ./demo").stdout.endswith("test failed!\n")


@pytest.mark.parametrize(
    "setting",
    [
        "SCENARIO_NUM=3",
        "CMAKE_ASC_RUN_MODE=gpu",
        "CMAKE_ASC_ARCHITECTURES=dav-9999",
        "CMAKE_ASC_ARCHITECTURES=dav-2201",
        "CMAKE_ASC_COMPILER=./absent",
    ],
)
def test_a_bad_setting_stops_cmake(sample, setting):
    errors = sample.fail(in_environment(sample, f"cmake -B build -D{setting}")).stderr
    assert "CMake Error" in errors
    assert setting.partition("=")[2] in errors


def library(name, operator):
    return f"""
        #include "acl/acl.h"
        #include "数 值.h"
        __global__ __vector__ void {name}_kernel(int* x) {{ *x {operator}= kValue * UNIT; }}
        void {name}(int* x) {{ {name}_kernel<<<1, nullptr, nullptr>>>(x); }}
    """


PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.16)
        find_package(ASC REQUIRED)
        set(CMAKE_ASC_ARCHITECTURES dav-2201)
        project(mixed LANGUAGES ASC CXX)
        include_directories("头 文件")
        add_library(add SHARED 加.asc)
        add_library(multiply STATIC "乘 法.asc")
        ascendc_compile_definitions(add PRIVATE UNIT=1)
        ascendc_compile_definitions(multiply PRIVATE -DUNIT=1)
        add_executable(demo main.cpp)
        target_link_libraries(demo PRIVATE add multiply tiling_api platform m dl)
    """,
    "头 文件/数 值.h": "constexpr int kValue = 3;\n",
    "加.asc": library("add", "+"),
    "乘 法.asc": library("multiply", "*"),
    "main.cpp": r"""
        #include <cstdio>
        #include "acl/acl.h"
        void add(int*);
        void multiply(int*);
        int main() {
          int value = 1;
          void* x = nullptr;
          aclrtSetDevice(0);
          aclrtMalloc(&x, 4, ACL_MEM_MALLOC_HUGE_FIRST);
          aclrtMemcpy(x, 4, &value, 4, ACL_MEMCPY_HOST_TO_DEVICE);
          add((int*)x);
          multiply((int*)x);
          aclrtMemcpyAsync(&value, 4, x, 4, ACL_MEMCPY_DEVICE_TO_HOST, nullptr);
          std::printf("%d\n", value);
        }
    """,
}


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_a_mixed_project_with_libraries_rebuilds_after_a_header_changes(shell, generator):
    for name, text in PROJECT.items():
        shell.write(f"我的 算子/{name}", text)
    folder = shell.folder / "我的 算子"
    log = shell.write("my tools/log", '#!/bin/sh\necho "$@" >> "$HOME/commands"\nexec "$@"\n')
    archiver = shell.write("my tools/archive", '#!/bin/sh\nexec "$HOME/my tools/log" ar "$@"\n')
    for script in (log, archiver):
        script.chmod(0o755)
    settings = f"-DCMAKE_ASC_COMPILER_AR='{archiver}' " + " ".join(
        f"-DCMAKE_ASC_{step}_LAUNCHER='{log}'" for step in ("COMPILER", "LINKER")
    )
    shell.succeed(in_environment(shell, f"cmake -B build -G '{generator}' {settings}"), cwd=folder)

    build_and_run = "cmake --build build >&2 && build/demo"
    assert shell.succeed(build_and_run, cwd=folder).stdout == "12\n"
    commands = (shell.folder / "commands").read_text()
    assert all(step in commands for step in ("-c -x asc", "-shared", "-o demo", "ar qc"))
    shell.succeed(build_and_run, cwd=folder)
    assert (shell.folder / "commands").read_text() == commands
    shell.write("我的 算子/头 文件/数 值.h", "constexpr int kValue = 5;\n")
    assert shell.succeed(build_and_run, cwd=folder).stdout == "30\n"
