"""Loads plugins, and says where each came from."""

import hashlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from importlib.metadata import EntryPoint
from pathlib import Path
from types import CodeType, ModuleType

from inquiry_eval.errors import InquiryError


@dataclass(frozen=True)
class Owner:
    name: str
    version: str = ""
    source_sha256: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()


class _FreshLoader(SourceFileLoader):
    """Ignores cached bytecode, which can miss an edit made within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


def load_file(file: str) -> tuple[object, Owner]:
    path = Path(file).expanduser().resolve()
    if not path.is_file() or path.suffix != ".py":
        raise InquiryError(f"plugin: there is no Python file {file}.")
    name = "inquiry_plugin_" + hashlib.sha256(bytes(path)).hexdigest()[:12]
    spec = importlib.util.spec_from_file_location(name, path, loader=_FreshLoader(name, str(path)))
    assert spec and spec.loader
    # Dataclasses look their module up by name while it loads.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        where = f", line {lines[-1]}" if lines else ""
        raise InquiryError(
            f"The plugin {file}{where} failed to load: {type(error).__name__}: {error}"
        ) from error
    return module, Owner(file, source_sha256=_digest([path, *_neighbours(module, path)]))


def owner_of(entry: EntryPoint) -> Owner:
    """Says where a loaded entry point came from. The digest covers its whole top-level package."""
    top = Path(
        inspect.getfile(
            sys.modules[entry.module.partition(".")[0]] if _is_package(entry) else sys.modules[entry.module]
        )
    )
    files = sorted(top.parent.rglob("*")) if top.name == "__init__.py" else [top]
    files = [file for file in files if file.is_file() and "__pycache__" not in file.parts]
    return Owner(name_of(entry), entry.dist.version if entry.dist else "", _digest(files))


def name_of(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.name


def _is_package(entry: EntryPoint) -> bool:
    """Whether its top level has a file of its own, which a namespace package has not."""
    return getattr(sys.modules[entry.module.partition(".")[0]], "__file__", None) is not None


def _neighbours(module: ModuleType, path: Path) -> list[Path]:
    """The modules beside a plugin file that it imports from, since an edit there changes it too."""
    imported = {getattr(inspect.getmodule(value), "__file__", None) for value in vars(module).values()}
    return sorted(
        {Path(file) for file in imported if file and Path(file).resolve().parent == path.parent} - {path}
    )


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
