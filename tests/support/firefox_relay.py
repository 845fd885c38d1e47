"""Starts Firefox with the given arguments, behind a relay for WebDriver BiDi.

Playwright sets each page's media features with a command that Firefox ESR does not have yet, and
gives up at the error. The relay answers that one command, and passes on all else unchanged.
"""

import asyncio
import json
import re
import sys

from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

_MISSING = "emulation.setMediaFeaturesOverride"


async def _relay(playwright, address):
    async with connect(address, max_size=None, proxy=None, ping_interval=None) as firefox:

        async def answers():
            async for message in firefox:
                await playwright.send(message)
            await playwright.close()

        answering = asyncio.create_task(answers())
        async for message in playwright:
            if (command := json.loads(message))["method"] == _MISSING:
                done = {"type": "success", "id": command["id"], "result": {}}
                await playwright.send(json.dumps(done))
            else:
                await firefox.send(message)
        answering.cancel()


async def main():
    firefox = await asyncio.create_subprocess_exec(*sys.argv[1:], stderr=asyncio.subprocess.PIPE)
    async for line in firefox.stderr:
        if found := re.match(r"(WebDriver BiDi listening on) (\S+)", line.decode()):
            break
    else:
        sys.exit("Firefox did not start")
    address = f"{found[2]}/session"
    options = {"max_size": None, "ping_interval": None}
    async with serve(lambda client: _relay(client, address), "127.0.0.1", 0, **options) as server:
        port = server.sockets[0].getsockname()[1]
        print(f"{found[1]} ws://127.0.0.1:{port}", file=sys.stderr, flush=True)
        await firefox.communicate()


if __name__ == "__main__":
    asyncio.run(main())
