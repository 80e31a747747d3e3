"""Installs a package into a folder of its own, and runs commands as a user would."""

import os
import subprocess
import sys
from pathlib import Path


def install(target, *sources):
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", str(target)]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *map(str, sources)], check=True)


def command(name, *arguments, cwd, path=None, typed=None):
    """Runs `inspect`, `inquiry` or `python` of this environment, with `path` ahead of its packages."""
    environment = os.environ | ({"PYTHONPATH": str(path)} if path else {})
    program = str(Path(sys.executable).with_name(name))
    return subprocess.run(
        [program, *map(str, arguments)], cwd=cwd, env=environment, input=typed, capture_output=True, text=True
    )
