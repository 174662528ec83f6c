"""Runs clang-tidy on C++ sources, and on programs in the dialects together with their headers."""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# What each dialect's compiler adds for its newest chip.
DIALECTS = {
    ".mlu": (
        "bang",
        "-DTWINPU_ARCH=592 -D__MLU_NRAM_SIZE__=512 -D__MLU_WRAM_SIZE__=512"
        " -D__MLU_SRAM_SIZE__=2048",
    ),
    ".asc": ("ascend", "-DTWINPU_ARCH=3510"),
}
CHECKS_HEADERS = {"host_api", "matrix", "memory", "cube_c", "simt", "tensor_api"}
# The headers are tables of macros, and have the vendors' signatures and built-in variables.
NOT_FOR_HEADERS = """
    bugprone-branch-clone bugprone-derived-method-shadowing-base-method bugprone-macro-parentheses
    bugprone-return-const-ref-from-parameter bugprone-std-namespace-modification
    bugprone-throwing-static-initialization misc-definitions-in-headers
    misc-unconventional-assign-operator readability-implicit-bool-conversion
    readability-math-missing-parentheses readability-simplify-boolean-expr
    readability-suspicious-call-argument
"""
# clang-tidy does not read the compiler's configuration, and would take the system's own GCC.
GCC = Path(subprocess.check_output(["clang++-22", "-print-libgcc-file-name"], text=True)).parent
LAUNCH = re.compile(r"([\w:]+(?:<[^;<>]*>)?)\s*<<<(.*?)>>>", re.DOTALL)
POINTEE = re.compile(r"\b__(gm|ubuf|nram|wram|mlu_shared)__(?=[\w\s:]*\*)")


def as_plain_cpp(source: str) -> str:
    """Enough of the compiler's rewrite for our own programs, which stock Clang cannot parse."""
    return POINTEE.sub("", LAUNCH.sub(r"$(\2), \1", source))


def dialect_flags(build: Path, suffix: str, include: str) -> list[str]:
    dialect, flags = DIALECTS[suffix]
    return [
        *("-std=gnu++17", "-Wno-psabi", '-DTWINPU_CHIP_NAME=""', *flags.split()),
        f"{include}{build}/include",
        f"{include}{ROOT}/dialects/{dialect}/sdk/include",
    ]


def precompile(build: Path, suffix: str) -> None:
    """The headers that nearly every program in the dialect has."""
    dialect, _ = DIALECTS[suffix]
    header = build / f"lint-{dialect}.h"
    names = [f"twinpu_{dialect}/prelude.h", *(["kernel_operator.h"] if suffix == ".asc" else [])]
    header.write_text("".join(f"#include <{name}>\n" for name in names))
    flags = [*dialect_flags(build, suffix, "-isystem"), "-Xclang", "-setup-static-analyzer"]
    subprocess.run(["clang++-22", "-xc++-header", header, *flags], check=True)


def dialect_arguments(build: Path, file: Path, folder: Path) -> list[str]:
    """The dialects' own headers take most of the time, so only a few programs have them checked."""
    dialect, _ = DIALECTS[file.suffix]
    source = file.read_text()
    flags = dialect_flags(build, file.suffix, "-I" if file.stem in CHECKS_HEADERS else "-isystem")
    if is_simt := "--enable-simt" in source:
        flags.append("-DTWINPU_ENABLE_SIMT=1")
    if is_simt or file.stem in CHECKS_HEADERS:
        flags.append(f"--include=twinpu_{dialect}/prelude.h")
    else:
        flags += ["-include-pch", f"{build}/lint-{dialect}.h.pch"]
    plain, overlay = folder / "plain", folder / "overlay"
    plain.write_text(as_plain_cpp(source))
    root = {"type": "file", "name": str(file), "external-contents": str(plain)}
    overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [root]}))
    skipped = NOT_FOR_HEADERS.split() if file.stem in CHECKS_HEADERS else []
    checks = ",".join(f"-{name}" for name in skipped)
    return [str(file), f"--vfsoverlay={overlay}", f"--checks={checks}", "--", "-xc++", *flags]


def commands(build: Path) -> list[dict[str, str]]:
    entries: list[dict[str, str]] = json.loads((build / "compile_commands.json").read_text())
    return entries


def tidy(build: Path, file: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        if file.suffix in DIALECTS:
            arguments = dialect_arguments(build, file, Path(folder))
        else:
            arguments = [str(file), f"-p={build}", f"--config-file={ROOT}/.clang-tidy"]
        command = ["clang-tidy-22", "--quiet", f"--extra-arg=--gcc-install-dir={GCC}", *arguments]
        result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def units_of(build: Path, files: list[Path]) -> list[Path]:
    """What the build compiles for these files, since it takes most sources in batches."""
    batch_of: dict[str, Path] = {}
    for entry in commands(build):
        if (unit := Path(entry["file"])).parent.name == "Unity":
            batch_of |= dict.fromkeys(re.findall(r'#include "(.*)"', unit.read_text()), unit)
    units = {batch_of.get(str(file), file) for file in files}
    return sorted(units, key=lambda unit: (unit.parent.name != "Unity", unit))  # longest first


def main() -> int:
    build, *files = (Path(name).resolve() for name in sys.argv[1:])
    for suffix in DIALECTS:
        precompile(build, suffix)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(partial(tidy, build), units_of(build, files)))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
