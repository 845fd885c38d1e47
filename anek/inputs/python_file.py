"""Loads the Python files that a config names."""

import sys
import traceback
from contextlib import suppress
from hashlib import sha256
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, NamespaceLoader, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from anek.errors import Problem, Refused, did_you_mean
from anek.inputs.text import shown

_PREFIX = "anek_user_"
_folders: dict[str, set[str]] = {}
"""Each folder of a loaded file, with the modules that the process had before that."""
_added_to_path: set[str] = set()


def forget_user_modules() -> None:
    """The next run loads each file, and the files beside it that it imports, as they are then."""
    for folder, earlier in _folders.items():
        for name in sys.modules.keys() - earlier:
            spec = getattr(sys.modules[name], "__spec__", None)
            if spec and _is_found_in(folder, spec):
                del sys.modules[name]
                if spec.cached:  # Bytecode is trusted after an edit within the same second.
                    with suppress(OSError):
                        Path(spec.cached).unlink()
    _folders.clear()
    invalidate_caches()


def _is_found_in(folder: str, spec: ModuleSpec) -> bool:
    """A library in a virtual environment under the folder is not, and nor is anek itself."""
    if spec.name.startswith(_PREFIX):
        return True
    top = spec.name.partition(".")[0]
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    is_beside = Path(place) == Path(folder, f"{top}.py") or Path(place).is_relative_to(
        Path(folder, top)
    )
    # pytest loads test files and conftest.py with a loader of its own.
    return (
        is_beside and top != "anek" and isinstance(spec.loader, SourceFileLoader | NamespaceLoader)
    )


def load_module(path: Path) -> ModuleType:
    """Runs the file once for each run. It can import the files beside it."""
    name = f"{_PREFIX}{sha256(str(path.resolve()).encode()).hexdigest()[:12]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = spec_from_file_location(name, path.resolve())
    if not path.is_file() or not spec or not spec.loader:
        raise Refused(Problem("is not a Python file that exists", path=shown(path)))
    folder = str(path.resolve().parent)
    _folders.setdefault(folder, set(sys.modules))
    if folder in _added_to_path or folder not in sys.path:
        # After the libraries, and before another project that may have a file of the same name.
        others = [entry for entry in sys.path if entry in _added_to_path and entry != folder]
        _added_to_path.add(folder)
        sys.path[:] = [*(e for e in sys.path if e not in _added_to_path), folder, *others]
    module = sys.modules[name] = module_from_spec(spec)
    try:
        exec(compile(path.read_bytes(), str(spec.origin), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == spec.origin]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        message = f"failed while loading: {type(error).__name__}: {error}"
        raise Refused(Problem(message, path=shown(path), line=line)) from None
    return module


def load_object(target: str, base: Path) -> Any:
    """The object that `file.py:name` names, with the file relative to `base`."""
    file, _, name = target.rpartition(":")
    if not file or not name.isidentifier():
        raise Refused(Problem(f'"{target}" names no Python object', "Write it as file.py:name."))
    module = load_module(base / file)
    if not hasattr(module, name):
        hint = did_you_mean(name, (key for key in vars(module) if not key.startswith("_")))
        raise Refused(Problem(f'defines no "{name}"', hint, shown(base / file)))
    return getattr(module, name)


def describe_crash(error: BaseException) -> str:
    """One line for an exception from a user's code, with the last place in that code."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        module = frame.f_globals.get("__name__", "")
        if module.startswith(_PREFIX) or module == "__main__":
            place = f" ({shown(Path(frame.f_code.co_filename))}:{line})"
    return f"{type(error).__name__}: {error}{place}"
