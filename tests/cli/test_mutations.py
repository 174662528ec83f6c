"""Each sample is built without each of its syncs in turn, and twinpu has to notice."""

import random
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = sorted(
    path.relative_to(ROOT)
    for folder in ("Experiments", "examples")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".mlu", ".asc") and "build" not in path.relative_to(ROOT).parts
)
SYNC = re.compile(
    r"__sync\w*|SyncAll|PipeBarrier|(Set|Wait)Flag<(?P<event>[\w:]+)>|\.(EnQue|DeQue|FreeTensor)"
    r"|cnrtQueueSync|aclrtSynchronize\w+"
)
# A card drains its pipes when a kernel ends.
NOT_NEEDED = re.compile(r"PipeBarrier<PIPE_ALL>\(\);\s*}")
KINDS = "pipe-race|core-race|host-race|deadlock|divergent-barrier|flag-misuse|queue-misuse"


def deletions(sample):
    """Each line with a sync, also in the sample's own headers, and both halves of each flag."""
    headers = re.findall(r'#include "(.*)"', (ROOT / sample).read_text())
    for file in [sample, *(sample.parent / header for header in headers)]:
        lines = (ROOT / file).read_text().splitlines() if (ROOT / file).exists() else []
        flags = {}
        for number, line in enumerate(lines, 1):
            if sync := SYNC.search(line.split("//")[0]):
                yield file, [number]
                if sync["event"]:
                    flags.setdefault(sync["event"], []).append(number)
        yield from ((file, numbers) for numbers in flags.values())


MUTANTS = [
    pytest.param(sample, file, numbers, id=f"{sample.name}-{file.name}:{numbers}")
    for sample in SAMPLES
    for file, numbers in deletions(sample)
]


def run(shell, sample, seed):
    folder = shell.folder / sample.parent
    if (folder / "scripts/gen_data.py").exists():
        scenario = re.search(r"\d+$", sample.stem)[0]
        shell.succeed(f"python3 scripts/gen_data.py -scenarioNum={scenario}", cwd=folder)
    choice = random.Random(seed)
    threads, tiles = choice.choice([1, 2, 5]), choice.randint(3, 9)
    level = choice.choice(["-O0", "-O0", "-O0", "-O2"])
    return shell.run(
        f"twinpu run {sample.name} {level} -- {tiles}", cwd=folder, TWINPU_THREADS=str(threads)
    )


@pytest.fixture(autouse=True)
def samples(shell):
    for folder in ("Experiments", "examples"):
        shutil.copytree(ROOT / folder, shell.folder / folder)


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_a_whole_sample_has_no_finding(shell, sample):
    assert list(deletions(sample))
    result = run(shell, sample, str(sample))
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(("sample", "file", "numbers"), MUTANTS)
def test_a_missing_sync_is_reported(shell, sample, file, numbers):
    lines = (ROOT / file).read_text().splitlines(keepends=True)
    is_needed = not NOT_NEEDED.search("".join(lines[numbers[0] - 1 : numbers[0] + 1]))
    for number in numbers:
        lines[number - 1] = "\n"
    shell.write(file, "".join(lines))

    result = run(shell, sample, f"{sample}{file}{numbers}")
    if is_needed:
        assert result.returncode == 1
        assert re.search(rf"error: .*\[({KINDS})\]", result.stderr), result.stderr
    else:
        assert (result.returncode, result.stderr) == (0, "")
