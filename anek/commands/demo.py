"""What `anek demo` runs: the bundled features, against the testbed on a free port."""

import os
import shutil
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI

from anek.config.loading import load_settings
from anek.files import refusing_unwritable
from anek.inputs.bundled import bundled
from anek.inputs.text import shown
from anek.llm.models import Models

_JUDGED = "judged/tone.feature"
_CONFIG = """\
# `anek demo` writes this folder anew each time. To rerun one of its trials, start the testbed:
#   python -m anek.testbed.agent
agents:
  testbed:
    type: http
    url: ${ANEK_DEMO_URL:-http://localhost:8080/chat}
results_dir: ..
lock_file: anek.lock
personas_dir: personas
"""


@contextmanager
def serving(app: FastAPI) -> Iterator[str]:
    """Serves a bot on a free loopback port, and gives the URL of its /chat."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    # The socket listens already, so a request simply waits until the server has started.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/chat"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(5)


@contextmanager
def running_testbed() -> Iterator[None]:
    """Serves the agent that the demo's config names, for as long as the block lasts."""
    testbed = import_module("anek.testbed.agent")
    with serving(testbed.create_app(testbed.configured_server())) as url:
        os.environ["ANEK_DEMO_URL"] = url
        try:
            yield
        finally:
            del os.environ["ANEK_DEMO_URL"]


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
        config.write_text(_CONFIG, encoding="utf-8")
    if offline is None:
        models = Models(load_settings(config))
        offline = models.unavailable(models.model("voice")) is not None
    return {
        "config": shown(config),
        "paths": [shown(folder / "features")],
        "tags": "not @judged" if offline else None,
        "results_dir": results_dir,
        "offline": offline,
    }
