"""What the adapters share."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from chess_agents.game.events import Usage
from chess_agents.game.messages import Message, ToolCall
from chess_agents.settings.connection import Api, Connection

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Request:
    messages: Sequence[Message]
    # In the Chat Completions form, as AutoGen generates them.
    tools: Sequence[Json] = ()
    # A JSON schema that the reply must fit.
    schema: Json | None = None
    # Sent to the local model only; for others it would be a field that nobody asked for.
    seed: int | None = None
    # In place of a schema, for the local model.
    grammar: str | None = None


class Wire(ABC):
    api: ClassVar[Api]
    path: ClassVar[str]

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    @abstractmethod
    def encode_messages(self, messages: Sequence[Message]) -> Json:
        """The fields of the body that hold the conversation."""

    @abstractmethod
    def _options(self, request: Request) -> Json: ...

    @abstractmethod
    def decode(self, body: Json) -> tuple[Message, str | None]:
        """The reply and why it ended. A body of the wrong shape may raise any lookup error."""

    @abstractmethod
    def usage(self, usage: Json) -> Usage: ...

    def encode_options(self, request: Request) -> Json:
        """All other fields of the body."""
        options = {
            "model": self.connection.model_name,
            "temperature": self.connection.temperature,
            **self._options(request),
        }
        return merged(present(options), self.connection.extra)

    def _to_keep(self, **data: Any) -> Json:
        return {"api": self.api, "model": self.connection.model, **data}

    def _kept(self, message: Message) -> Json:
        """What this very model wants back with a message. Another's would be refused."""
        data = message.provider_data or {}
        is_own = (data.get("api"), data.get("model")) == (self.api, self.connection.model)
        return data if is_own else {}


def present(values: Json) -> Json:
    return {key: value for key, value in values.items() if value is not None}


def merged(base: Json, extra: Mapping[str, Any]) -> Json:
    result = dict(base)
    for key, value in extra.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def tokens(usage: Any, *path: str) -> int | None:
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return int(usage) if type(usage) in (int, float) and 0 <= usage < 2**40 else None


def tool_call(call_id: Any, name: Any, arguments: Any) -> ToolCall:
    """A call from whatever a server sent; some send the arguments already parsed."""
    if not isinstance(arguments, str):
        arguments = "" if arguments is None else json.dumps(arguments, ensure_ascii=False)
    return ToolCall(str(call_id or ""), str(name or ""), arguments)


def valid_name(name: str) -> str:
    """Providers refuse a request that repeats a malformed name, even their own model's."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "unnamed"


def valid_arguments(call: ToolCall) -> str:
    """Servers parse past calls, and fail on arguments that are not a JSON object."""
    return call.arguments if call.parsed_arguments() else "{}"


def is_blank(message: Message) -> bool:
    return message.role != "tool" and not message.content.strip() and not message.tool_calls


def paragraphs(texts: Iterable[Any]) -> str:
    return "\n\n".join(text for text in texts if isinstance(text, str) and text.strip())
