"""Reads and writes run.json."""

import json
from pathlib import Path
from typing import Any

from anek.errors import Problem, Refused
from anek.inputs.text import shown
from anek.records import FORMAT, Header
from anek.store.folders import HEADER_FILE


def load_header(folder: Path) -> Header:
    file = folder / HEADER_FILE
    try:
        data = json.loads(file.read_bytes())
        if data["format"] > FORMAT:
            message = f"was saved in format {data['format']}, by a later anek"
            raise Refused(Problem(message, "Upgrade anek to open it.", shown(file)))
        return _unpack(data)
    except OSError as error:
        raise Refused(Problem(f"cannot be read: {error.strerror}", path=shown(file))) from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Refused(Problem("is damaged, or is not a saved run", path=shown(file))) from None


def pack_header(header: Header) -> str:
    """Each text of knowledge stands once, though 10,000 rows may share it."""
    scripts = [scenario.script for scenario in header.plan.scenarios]
    texts = {text: place for place, text in enumerate({t: 0 for s in scripts for t in s.knowledge})}
    apart = {"plan": {"scenarios": {"__all__": {"script": {"knowledge"}}}}}
    data = header.model_dump(mode="json", exclude_none=True, exclude=apart)
    for saved, script in zip(data["plan"]["scenarios"], scripts, strict=True):
        saved["script"]["knowledge"] = [texts[text] for text in script.knowledge]
    return json.dumps(data | {"knowledge": list(texts)}, ensure_ascii=False)


def _unpack(data: dict[str, Any]) -> Header:
    for scenario in data["plan"]["scenarios"]:
        script = scenario["script"]
        script["knowledge"] = [data["knowledge"][place] for place in script["knowledge"]]
    return Header.model_validate(data)
