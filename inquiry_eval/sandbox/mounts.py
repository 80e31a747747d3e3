"""Which of this machine's files the code can see: Python, four packages, and shared libraries."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

_PACKAGES = ("numpy", "scipy", "sympy", "mpmath")
_SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64")
_LOADER_FILES = ("/etc/ld.so.cache", "/etc/alternatives")


def mounts() -> list[str]:
    """Returns the arguments with which bwrap shows the running Python and its libraries, and nothing else.

    Everything keeps its path, since compiled packages find libraries by path.
    """
    python = Path(sys.executable).resolve()
    prefix = Path(sys.base_prefix).resolve()
    standard_library = Path(os.__file__).resolve().parent
    own_libraries = _existing([prefix / "lib", prefix / sys.platlibdir, *_library_path()])
    libraries = _existing([*map(Path, _SYSTEM_LIBRARIES), *own_libraries])
    packages = _package_folders()

    shown = {python, standard_library, *libraries, *packages, *_existing(list(map(Path, _LOADER_FILES)))}
    # Wheels keep their compiled libraries beside the package.
    shown.update(_existing([package.with_suffix(".libs") for package in packages]))
    hidden = set(_private_folders(libraries, standard_library)) - shown

    arguments, covers = [], []
    for path in sorted(shown | hidden):
        nearest = next((parent for parent in path.parents if parent in shown or parent in hidden), None)
        visible = nearest in shown
        if path in shown and not visible:
            arguments += ["--ro-bind", str(path), str(path)]
        elif path in hidden and visible:
            arguments += ["--tmpfs", str(path)]
            covers.append(path)
    for link in map(Path, _SYSTEM_LIBRARIES):
        if link.is_symlink():
            arguments += ["--symlink", str(link.resolve()), str(link)]
    for cover in covers:  # last, since what is shown inside a cover is mounted on it
        arguments += ["--remount-ro", str(cover)]
    arguments += ["--symlink", str(python), "/sandbox/python3", "--setenv", "PYTHONHOME", str(prefix)]
    arguments += ["--setenv", "PYTHONPATH", _joined([package.parent for package in packages])]
    return [*arguments, "--setenv", "LD_LIBRARY_PATH", _joined(own_libraries)]


def _package_folders() -> list[Path]:
    """The folder of each package. Their parent is not shown, since this benchmark may be installed there."""
    specs = [find_spec(name) for name in _PACKAGES]
    return [Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin]


def _library_path() -> list[Path]:
    """The folders of libraries in LD_LIBRARY_PATH, through which a cluster's Python often finds its own."""
    folders = map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    return [folder for folder in folders if folder.is_absolute() and folder.name in ("lib", "lib64")]


def _private_folders(libraries: list[Path], standard_library: Path) -> list[Path]:
    """What must stay hidden even if it lies inside a folder of libraries."""
    other_pythons = [folder for library in libraries for folder in library.glob("python*")]
    installed = list(standard_library.glob("*-packages"))
    users = [Path(__file__).parent.parent, Path(sys.prefix), Path.cwd(), Path(os.path.expanduser("~"))]
    return [folder for folder in _existing([*other_pythons, *installed, *users]) if folder.is_dir()]


def _existing(paths: list[Path]) -> list[Path]:
    return list(dict.fromkeys(path.resolve() for path in paths if os.path.exists(path)))


def _joined(paths: list[Path]) -> str:
    return os.pathsep.join(dict.fromkeys(map(str, paths)))
