"""A refund agent on the real a2a-sdk server. It runs under SDK 1.x, and as a script under 0.3."""

import socket
import threading
from importlib.metadata import version

import uvicorn
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, Part

IS_LEGACY = version("a2a-sdk").startswith("0.")
CARD = {
    "name": "Refunds",
    "description": "Refunds orders.",
    "version": "1",
    "default_input_modes": ["text/plain"],
    "default_output_modes": ["text/plain"],
    "skills": [],
}

if IS_LEGACY:
    from a2a.types import TextPart
    from a2a.utils import new_task

    def parts(text):
        return [Part(root=TextPart(text=text))]
else:
    from a2a.helpers import new_task_from_user_message as new_task

    def parts(text):
        return [Part(text=text)]


class Refunds(AgentExecutor):
    def __init__(self):
        self.turns = {}

    async def execute(self, context, event_queue):
        line = context.get_user_input()
        turn = self.turns[context.context_id] = self.turns.get(context.context_id, 0) + 1
        task = TaskUpdater(event_queue, context.task_id, context.context_id)

        def message(text):
            return task.new_agent_message(parts(text))

        if context.current_task:
            await task.start_work(message("Looking it up"))
            await task.add_artifact(parts("Refunded "), artifact_id="done")
            await task.add_artifact(parts(line), artifact_id="done", append=True)
            await task.complete()
        elif line == "refund":
            await event_queue.enqueue_event(new_task(context.message))
            await task.requires_input(
                message("Which order?"), **({"final": True} if IS_LEGACY else {})
            )
        elif line == "break":
            await event_queue.enqueue_event(new_task(context.message))
            await task.failed(message("The ledger is down"))
        else:
            await event_queue.enqueue_event(message(f"Turn {turn} of this context"))

    async def cancel(self, context, event_queue):
        raise NotImplementedError


def modern_app(url, binding, protocol):
    from a2a.server.routes import (
        create_agent_card_routes,
        create_jsonrpc_routes,
        create_rest_routes,
    )
    from a2a.types import AgentInterface
    from starlette.applications import Starlette

    interface = AgentInterface(
        url=f"{url}/a2a", protocol_binding=binding, protocol_version=protocol
    )
    card = AgentCard(
        **CARD, capabilities=AgentCapabilities(streaming=True), supported_interfaces=[interface]
    )
    handler = DefaultRequestHandler(Refunds(), InMemoryTaskStore(), card)
    routes = (
        create_jsonrpc_routes(handler, "/a2a", enable_v0_3_compat=protocol == "0.3")
        if binding == "JSONRPC"
        else create_rest_routes(handler, path_prefix="/a2a")
    )
    return Starlette(routes=[*create_agent_card_routes(card), *routes])


def legacy_app(url):
    from a2a.server.apps import A2AStarletteApplication

    card = AgentCard(**CARD, url=f"{url}/", capabilities=AgentCapabilities(streaming=True))
    return A2AStarletteApplication(
        card, DefaultRequestHandler(Refunds(), InMemoryTaskStore())
    ).build()


class SdkServer:
    def __init__(self, make_app, *arguments):
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(make_app(self.url, *arguments), log_config=None, ws="none")
        self._server = uvicorn.Server(config)
        self.thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self.thread.start()

    def close(self):
        self._server.should_exit = True


if __name__ == "__main__":
    server = SdkServer(legacy_app)
    print(server.url, flush=True)
    server.thread.join()
