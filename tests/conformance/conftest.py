"""Gives each test class its server: the real one if ANEK_LIVE names its app, else a recording."""

import os
import shutil
from contextlib import ExitStack, chdir, contextmanager

import pytest
import yaml

from tests.conformance import live, traffic
from tests.support.agent_runs import turns_of
from tests.support.project import Project
from tests.support.servers import Server

pytest.register_assert_rewrite("tests.conformance.behaviours")


class Peer(Server):
    """Stands at one address, and plays or records one named tape at a time."""

    def __init__(self, tapes, real_url):
        super().__init__(None)
        self.tapes, self._real_url = tapes, real_url

    @contextmanager
    def tape(self, name):
        if self._real_url:
            self.handler = traffic.Recorder(self._real_url)
            self.tapes[name] = self.handler.tape
            yield
        else:
            self.handler = traffic.Player(self.tapes[name])
            yield
            assert not self.handler.strays, "Record again: scripts/conformance --record"


class Chat:
    def __init__(self, project):
        self.project = project

    def run(self, *steps):
        self.project.scenario(*steps)
        return self.project.anek("run", "features/test.feature")

    def passes(self, *steps):
        done = self.run(*steps)
        assert done.code == 0, done.output

    def fails(self, *steps):
        """The output of a run in which the agent is to blame."""
        done = self.run(*steps)
        assert self.project.results["trials"][0]["status"] == "failed", done.output
        assert done.code == 1
        return done.output

    def configure(self, **keys):
        path = self.project.root / "anek.config.yaml"
        config = yaml.safe_load(path.read_text())
        config["agents"]["bot"] |= keys
        path.write_text(yaml.safe_dump(config))

    @property
    def replies(self):
        return [turn["reply"] for turn in turns_of(self.project)]

    def parts(self, kind, turn=-1):
        messages = turns_of(self.project)[turn]["messages"]
        return [part for message in messages for part in message["parts"] if part["kind"] == kind]


@pytest.fixture(scope="class")
def peer(request, tmp_path_factory):
    name, app = request.cls.__name__.removeprefix("Test"), request.cls.app
    with ExitStack() as stack:
        real_url = None
        if app in os.environ.get("ANEK_LIVE", "").split():
            real_url = stack.enter_context(live.running(app, tmp_path_factory.mktemp(app)))
        peer = Peer(traffic.load(name), real_url)
        stack.callback(peer.close)
        yield peer
    if real_url and os.environ.get("ANEK_RECORD"):
        traffic.save(name, peer.tapes)


@pytest.fixture(scope="class")
def initialised(request, peer, tmp_path_factory):
    """The folder that `anek init --agent URL` set up, and what it printed."""
    project = Project(tmp_path_factory.mktemp("init"))
    with chdir(project.root), peer.tape("init"):
        done = project.anek("init", "--agent", peer.url + request.cls.urls[0])
    assert done.code == 0, done.output
    return project.root, done.output


@pytest.fixture
def chat(request, peer, initialised, project):
    shutil.copy(initialised[0] / "anek.config.yaml", project.root)
    with peer.tape(request.node.name):
        yield Chat(project)
