"""The default model's own files stand in for another model, in a folder and on a hub."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from anek.config.settings import Settings
from anek.logs import embeddings

LOG = "forgot my password\nthe app crashes\n"


def copy_model(folder, weights):
    source, file = embeddings._find_files(Settings().embedding_model)
    (folder / weights).parent.mkdir(parents=True)
    shutil.copy(source / file, folder / weights)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(source / name, folder)


class Hub(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha1(self.path.encode()).hexdigest())
        if not os.path.exists(self.translate_path(self.path)):  # noqa: PTH110
            self.send_header("X-Error-Code", "EntryNotFound")
        super().end_headers()


@pytest.fixture
def suite(project):
    project.scenario('When the user says "I lost my password"', 'Then the response should be "x"')
    project.write("log.txt", LOG)


@pytest.mark.parametrize("weights", ["onnx/model.onnx", "model_optimized.onnx"])
def test_a_model_in_a_folder(project, suite, weights):
    copy_model(project.root / "mine", weights)
    project.write("anek.config.yaml", "embedding_model: mine")
    assert json.loads(project.anek("coverage", "log.txt", "--json").stdout)["covered_share"] == 0.5


def test_a_model_by_name_is_downloaded_once(project, suite):
    copy_model(project.root / "hub/acme/small/resolve/main", "onnx/model.onnx")
    project.write("anek.config.yaml", "embedding_model: acme/small")
    hub = ThreadingHTTPServer(("127.0.0.1", 0), partial(Hub, directory=project.root / "hub"))
    threading.Thread(target=hub.serve_forever).start()
    places = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": "cache"}

    def covered_share():
        words = [sys.executable, "-m", "anek", "coverage", "log.txt", "--json"]
        done = subprocess.run(words, capture_output=True, env=os.environ | places)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["covered_share"]

    try:
        assert covered_share() == 0.5
    finally:
        hub.shutdown()
        hub.server_close()
    assert covered_share() == 0.5


@pytest.mark.parametrize(("name", "cause"), [("empty", "onnx/model.onnx"), ("./gone", "no folder")])
def test_a_model_that_cannot_be_loaded_is_named(project, suite, name, cause):
    project.write("anek.config.yaml", f"embedding_model: {name}")
    (project.root / "empty").mkdir()
    finished = project.anek("coverage", "log.txt")
    assert (finished.code, cause in finished.output) == (2, True)
