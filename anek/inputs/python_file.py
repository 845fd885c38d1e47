"""Loads the Python files that a config names."""

import sys
import traceback
from hashlib import sha256
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from anek.errors import Problem, Refused, did_you_mean
from anek.inputs.text import shown


def load_module(path: Path) -> ModuleType:
    """Runs the file once per process. It can import the files beside it."""
    name = f"anek_user_{sha256(str(path.resolve()).encode()).hexdigest()[:12]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = spec_from_file_location(name, path.resolve())
    if not path.is_file() or not spec or not spec.loader:
        raise Refused(Problem("is not a Python file that exists", path=shown(path)))
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    module = sys.modules[name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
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
        if module.startswith("anek_user_") or module == "__main__":
            place = f" ({shown(Path(frame.f_code.co_filename))}:{line})"
    return f"{type(error).__name__}: {error}{place}"
