"""Steps that ask the system behind the agent whether a thing really happened."""

import re
from collections.abc import Sequence
from typing import Any

from anek.records import Action, BackendRequest, Script
from anek.steps.context import Context, Outcome
from anek.steps.data import BACKEND
from anek.steps.registry import step
from anek.steps.replies import STATUS, STATUS_IS, statuses_meant, validate_status
from anek.steps.values import as_shown, parse_json

_METHODS = ("get", "post", "put", "patch", "delete")
_METHOD = f"{{method:{'|'.join(_METHODS)}}}"
_NAMED = "([the] (backend|api) [{name}]|the {name} (backend|api)|{name})"
_ON = f"(on|from|to|at|in|against) {_NAMED}"
_WITH = "[with [the|this] [json] [body] [{body}]]"
_PATH = re.compile(r"/(?!/)[^\s\\#]*")


@step(
    [
        f"$user (send[s]|make[s]) [a|an] [http] [{_METHOD}] [request] (to|for) {{path}} [{_ON}]"
        f" {_WITH}",
        f"$user (send[s]|make[s]) [a|an] [http] [{_METHOD}] request to"
        f" ([the] (backend|api) [{{name}}]|the {{name}} (backend|api)) (at|for) {{path}} {_WITH}",
        f"$user ({_METHOD} [to] {{path}} [{_ON}]|(request[s]|fetch|fetches|gets) {{path}} {_ON})"
        f" {_WITH}",
        f"$user call[s] {_METHOD} {{path}} [{_ON}] {_WITH}",
        f"(a|an) [http] {_METHOD} request is (sent|made) to {{path}} [{_ON}] {_WITH}",
        f"the (backend|api) [{{name}}] is (asked|queried) for {{path}} {_WITH}",
        "$user (ask[s]|call[s]|check[s]|query|queries) ([the] (backend|api) [{name}]"
        f"|the {{name}} (backend|api)) (at|for|with) [{_METHOD}] {{path}} {_WITH}",
    ],
    phase="when",
    examples=[
        'I send a GET request to "/cards/{{card}}" on the backend "bank"',
        'I ask the backend for "/sessions/{{session_id}}/tickets"',
        'I POST to "/test/reset" with the body:\n"""\n{"user": "ana"}\n"""',
    ],
)
def asks_backend(
    script: Script,
    path: str,
    backends: Sequence[str],
    method: str = "get",
    name: str | None = None,
    body: str | None = None,
    doc_string: str | None = None,
) -> None:
    """Sends a request to an entry of `backends:` in the config, whose name can be left out if it is
    the only one. The agent does not see it."""
    first, _, rest = path.strip().partition(" ")
    if first.lower() in _METHODS:
        method, path = first, rest.strip()
    if not _PATH.fullmatch(re.sub(r"\{\{.*?\}\}", "x", path)) or ".." in path.split("/"):
        hint = 'Write a path such as "/cards/7". The address comes from backends: in the config.'
        raise ValueError(f"this is not a path on the backend\n{hint}")
    if "${" in f"{path}{body}{doc_string}":
        hint = "Put a credential under the backend's headers: in the config."
        raise ValueError(f"${{...}} is not filled in here\n{hint}")
    request = BackendRequest(backend=_chosen(name, backends), method=method.upper())
    if text := body or doc_string:
        try:
            request.body = parse_json(text)
        except ValueError as error:
            hint = 'Put a remembered value inside quotes, as in {"id": "{{id}}"}.'
            raise ValueError(f"the body is not JSON: {error}\n{hint}") from None
    script.actions.append(Action(kind="request", text=path, request=request))


def _chosen(name: str | None, names: Sequence[str]) -> str:
    if not names:
        example = "backends:\n  bank: {url: http://localhost:9000}"
        raise ValueError(f"the config names no backend\nAdd to anek.config.yaml:\n{example}")
    if name in names or (name is None and len(names) == 1):
        return name or names[0]
    cause = f'the config has no backend "{name}"' if name else "the config has several backends"
    raise ValueError(f'{cause}\nEnd the step with: on "NAME". Choose from: {", ".join(names)}')


def _expect_status(script: Script, args: dict[str, Any]) -> None:
    request = next(action.request for action in reversed(script.actions) if action.request)
    if "negation" not in args:
        request.statuses += statuses_meant(args["status"], args.get("family", ""))


@step(
    [
        f"{BACKEND} [http] {STATUS_IS}",
        f"{BACKEND} $should $maybe_not (return|have|(respond|reply|answer) [with])"
        f" [http] [status [code]] {STATUS}",
    ],
    validate=validate_status,
    arrange=_expect_status,
    examples=[
        "the backend status should be 404",
    ],
)
def backend_status(
    context: Context, backend: str, status: int, family: str = "", negation: str = ""
) -> Outcome:
    """The status of the backend's last answer. Without this step, a 404 fails the trial and any
    other status but 2xx is an error. Each step on a field or schema also takes the backend's
    answer, as in `the backend field "frozen" should be true`."""
    answer = context.backend[-1]
    message = f"the backend answered {answer.status}: {as_shown(answer.body)}"
    return Outcome((answer.status in statuses_meant(status, family)) != bool(negation), message)


def require_request(script: Script) -> None:
    if not any(action.kind == "request" for action in script.actions):
        hint = 'Put a step above it such as: When I ask the backend for "/cards/7"'
        raise ValueError(f"the backend has not been asked yet\n{hint}")
