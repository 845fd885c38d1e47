"""Starts the real servers that scripts/conformance installed, on loopback, with telemetry off."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tests.conformance import scripted_model
from tests.support.servers import Server, hold_port

APPS = Path(__file__).with_name("apps")
# The last command of each serves PORT. Any other serves SIDE_PORT, and is started first.
COMMANDS = {
    "adk": ["adk api_server --port {PORT} ."],
    "agno": ["python app.py"],
    "ai-sdk": ["node app.mjs"],
    "direct-line": ["python app.py", "node channel.cjs"],
    "gradio": ["python app.py"],
    "langgraph": ["langgraph dev --port {PORT} --no-browser --no-reload"],
    "llama-stack": ["python tools.py", "python app.py"],
    "pydantic-ai": ["python app.py"],
    "rasa": [
        "python -m rasa_sdk --actions actions --port {SIDE_PORT}",
        "sh -c 'rasa train --data data.yml && rasa run --interface 127.0.0.1 --port {PORT}'",
    ],
    "twilio": ["python app.py"],
}
QUIET = {
    "AGNO_TELEMETRY": "false",
    "DO_NOT_TRACK": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_OFFLINE": "1",
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
    "RASA_TELEMETRY_ENABLED": "false",
}
_STARTUP_SECONDS = 900


@contextmanager
def running(app, folder):
    """Yields the URL of the app, which runs from a copy of itself in `folder`."""
    home = Path(os.environ["ANEK_SERVERS"], app)
    shutil.copytree(APPS / app, folder, dirs_exist_ok=True)
    shutil.copy(APPS / "shop.py", folder)
    if (home / "node_modules").exists():
        (folder / "node_modules").symlink_to(home / "node_modules")
    with hold_port() as main, hold_port() as side:
        ports = {"SIDE_PORT": side.getsockname()[1], "PORT": main.getsockname()[1]}
    with ExitStack() as stack:
        model = Server(scripted_model.answer)
        stack.callback(model.close)
        env = QUIET | {name: str(port) for name, port in ports.items()}
        env |= dict.fromkeys(["MODEL_URL", "OPENAI_BASE_URL"], f"{model.url}/v1")
        env |= dict.fromkeys(["HOME", "PYTHONPATH"], str(folder))
        env |= {"PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}", "OPENAI_API_KEY": "none"}
        env |= {"SANIC_HOST": "127.0.0.1", "LLAMA_STACK_CONFIG": "config.yaml"}
        commands = COMMANDS[app]
        for command, port in zip(commands, [*ports.values()][-len(commands) :], strict=True):
            stack.enter_context(_serving(command.format(**ports), port, folder, env))
        yield f"http://127.0.0.1:{ports['PORT']}"


@contextmanager
def _serving(command, port, folder, env):
    log = folder / f"{port}.log"
    with log.open("wb") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        process = subprocess.Popen(
            shlex.split(command), cwd=folder, env=env, start_new_session=True, **streams
        )
    try:
        deadline = time.monotonic() + _STARTUP_SECONDS
        while not _listens(port):
            is_starting = process.poll() is None and time.monotonic() < deadline
            assert is_starting, f"{command} did not start:\n{log.read_text()[-3000:]}"
            time.sleep(0.1)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
