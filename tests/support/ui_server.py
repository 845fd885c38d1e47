"""`anek ui` in its own process, with a client that holds its token."""

import json
import re
import time

import httpx

# In seconds. Only a test that fails waits this long, so it allows for a slow, busy machine.
PATIENCE = 120


class Ui:
    def __init__(self, project, *flags):
        self.process = project.spawn("ui", "--port", 0, *flags)
        first_line = self.process.stdout.readline()
        found = re.search(r"(http://127.0.0.1:\d+)/\?token=(\S+)", first_line)
        assert found, first_line + self.process.stdout.read()
        self.url, self.origin, self.token = found[0], found[1], found[2]
        self.api = httpx.Client(
            base_url=f"{self.origin}/api",
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=PATIENCE,
            trust_env=False,
        )

    def start(self, path="/runs", **order):
        response = self.api.post(path, json=order)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def events(self, run_id):
        """Each (name, data) of the run's stream, as it comes."""
        with self.api.stream("GET", f"/runs/{run_id}/events") as response:
            lines = filter(None, response.iter_lines())
            for name, data in zip(lines, lines, strict=True):
                yield name.removeprefix("event: "), json.loads(data.removeprefix("data: "))

    def ending(self, run_id):
        return dict(self.events(run_id))["end"]

    def close(self):
        self.api.close()
        self.process.terminate()
        output, _ = self.process.communicate(timeout=PATIENCE)
        assert "Traceback" not in output, output


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
