import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def pytest_addoption(parser):
    parser.addoption("--build", type=Path, default=ROOT / "build", help="twinpu's build folder")
    parser.addoption("--update", action="store_true", help="rewrite the snapshots of findings")


class Shell:
    """A user's shell in an empty folder, with twinpu's programs on the path."""

    root = ROOT

    def __init__(self, prefix, folder):
        self.prefix = prefix
        self.folder = folder
        self.environment = {
            "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
        }

    def run(self, *command, cwd=None, **variables):
        """One argument is a line of bash. The result has `returncode`, `stdout` and `stderr`."""
        return subprocess.run(
            ["bash", "-c", command[0]] if len(command) == 1 else command,
            cwd=cwd or self.folder,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=120,
            check=False,
        )

    def succeed(self, *command, **options):
        result = self.run(*command, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    def fail(self, *command, **options):
        """An orderly failure, not a crash."""
        result = self.run(*command, **options)
        assert result.returncode in (1, 2), result.stdout + result.stderr
        return result

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path


@pytest.fixture
def shell(request, tmp_path):
    return Shell(request.config.getoption("--build").resolve(), tmp_path)
