"""What `anek demo` runs: the bundled features, against the testbed in this process."""

import shutil
from pathlib import Path
from typing import Any

from anek.config.loading import load_settings
from anek.files import refusing_unwritable
from anek.inputs.bundled import bundled
from anek.inputs.text import shown
from anek.llm.models import Models

_JUDGED = "judged/tone.feature"
_FILES = {
    "anek.config.yaml": """\
# `anek demo` writes this folder anew each time.
agents:
  testbed:
    type: python
    target: bot.py:SupportBot
results_dir: ..
lock_file: anek.lock
personas_dir: personas
""",
    "bot.py": "from anek.testbed.agent import SupportBot\n",
}


def set_up(results_dir: Path, *, offline: bool | None) -> dict[str, Any]:
    """Lays out a small project among the results, and returns the flags that run it."""
    folder = results_dir / "demo"
    config = folder / "anek.config.yaml"
    hint = "Choose another folder with --results-dir."
    with refusing_unwritable(folder, hint):
        for name in ("features", "personas"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        for feature in [*bundled("features").glob("*.feature"), bundled("features") / _JUDGED]:
            shutil.copyfile(feature, folder / "features" / feature.name)
        for persona in bundled("personas").glob("*.yaml"):
            shutil.copyfile(persona, folder / "personas" / persona.name)
        for name, text in _FILES.items():
            (folder / name).write_text(text, encoding="utf-8")
    if offline is None:
        models = Models(load_settings(config))
        offline = models.unavailable(models.model("voice")) is not None
    return {
        "config": shown(config),
        "paths": [shown(folder / "features")],
        "tags": "not @judged" if offline else None,
        "results_dir": results_dir,
        "offline": offline,
        "confirm": True,
        "explain": True,
    }
