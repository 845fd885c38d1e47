"""Finds a server's chat routes, and their fields, in its OpenAPI document."""

import re
from dataclasses import dataclass
from typing import Any

from anek.drivers.paths import ReplyPath
from anek.drivers.probing.server import UnknownServer, path_of, with_path

# Any other route may do something that a greeting should not start.
_CHAT_ROUTE = re.compile(
    r"(^|[/_-])(chat(bot)?|agent|ag-?_?ui|ask|assistant|converse|bot|sms|whatsapp|twilio)"
    r"([/_-](stream|invoke|run|webhook|messages?))?/?$|^/?$",
    re.IGNORECASE,
)
_MOST_NESTING = 2


@dataclass
class PostRoute:
    url: str
    fields: dict[str, bool]
    """Each dotted path of its JSON body, and whether it is required."""

    @property
    def is_for_chat(self) -> bool:
        return bool(_CHAT_ROUTE.search(path_of(self.url)))


async def post_routes(server: UnknownServer, url: str) -> list[PostRoute]:
    """From the document under the URL, beside it, or at the root of its host."""
    path = path_of(url)
    for prefix in dict.fromkeys([path, path.rpartition("/")[0], ""]):
        match document := (await server.look(with_path(url, f"{prefix}/openapi.json"))).data:
            case {"paths": dict(paths)}:
                return [
                    PostRoute(with_path(url, _joined(prefix, name)), _fields(schema, document))
                    for name, route in paths.items()
                    if isinstance(route, dict) and "post" in route and "{" not in name
                    for schema in [_body_schema(route["post"])]
                ]
    return []


def _joined(prefix: str, name: str) -> str:
    name = f"/{name.lstrip('/')}"
    return name if name.startswith(f"{prefix}/") else prefix + name


def _body_schema(operation: Any) -> Any:
    match operation:
        case {"requestBody": {"content": {"application/json": {"schema": schema}}}}:
            return schema
    return None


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
