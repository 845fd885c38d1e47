"""Finds a server's chat routes, and their fields, in its OpenAPI document."""

import re
from dataclasses import dataclass
from typing import Any

from anek.drivers.paths import ReplyPath
from anek.drivers.probing.request_shape import SESSION_KEY, Fields
from anek.drivers.probing.server import UnknownServer, path_of, with_path

# Any other route may do something that a greeting should not start.
_CHAT_ROUTE = re.compile(
    r"(^|[/_-])(chat(bot)?|agent|ag-?_?ui|ask|assistant|converse|bot|sms|whatsapp|twilio)"
    r"([/_-](stream|invoke|run|webhook|messages?))?/?$|^/?$",
    re.IGNORECASE,
)
_MOST_NESTING = 2
_PARAMETER = re.compile(r"\{([^{}]*)\}")
_BODIES = {"body": "application/json", "form": "application/x-www-form-urlencoded"}
_SCHEMA, _PARAMETERS = ReplyPath("schema"), ReplyPath("parameters")


@dataclass
class PostRoute:
    url: str
    fields: Fields

    @property
    def is_for_chat(self) -> bool:
        return bool(_CHAT_ROUTE.search(path_of(self.url).removesuffix("/{{session_id}}")))


async def post_routes(server: UnknownServer, url: str) -> list[PostRoute]:
    """From the document under the URL, beside it, or at the root of its host."""
    path = path_of(url)
    for prefix in dict.fromkeys([path, path.rpartition("/")[0], ""]):
        match document := (await server.look(with_path(url, f"{prefix}/openapi.json"))).data:
            case {"paths": dict(paths)}:
                return [
                    PostRoute(with_path(url, _joined(prefix, name)), _wants(post, document))
                    for template, route in paths.items()
                    if isinstance(route, dict) and isinstance(post := route.get("post"), dict)
                    if (name := _with_session(template)) is not None
                ]
    return []


def _joined(prefix: str, name: str) -> str:
    name = f"/{name.lstrip('/')}"
    return name if name.startswith(f"{prefix}/") else prefix + name


def _with_session(template: str) -> str | None:
    """None if the path needs some other value."""
    if all(map(SESSION_KEY.search, _PARAMETER.findall(template))):
        return _PARAMETER.sub("{{session_id}}", template)
    return None


def _wants(operation: dict[str, Any], document: Any) -> Fields:
    wanted: dict[str, bool] = {}
    for place, media_type in _BODIES.items():
        match operation:
            case {"requestBody": {"content": dict(content)}} if not wanted:
                for schema in _SCHEMA.find(content.get(media_type)):
                    wanted = {f"{place}.{k}": must for k, must in _fields(schema, document).items()}
    for parameter in _PARAMETERS.items(operation):
        match parameter:
            case {"in": "query", "name": str(name)}:
                wanted[f"query.{name}"] = parameter.get("required") is True
    return wanted


def _fields(schema: Any, document: Any, depth: int = 0) -> dict[str, bool]:
    match schema:
        case {"$ref": str(target)}:
            name = target.rpartition("/")[2]
            shelves = ReplyPath("components.schemas").find(document)
            schema = next((one.get(name) for one in shelves if isinstance(one, dict)), None)
    if not isinstance(schema, dict) or not isinstance(schema.get("properties"), dict):
        return {}
    fields: dict[str, bool] = {}
    for name, inner in schema["properties"].items():
        is_required = isinstance(schema.get("required"), list) and name in schema["required"]
        nested = _fields(inner, document, depth + 1) if depth < _MOST_NESTING else {}
        fields |= {f"{name}.{path}": is_required and must for path, must in nested.items()}
        fields |= {} if nested else {name: is_required}
    return fields
