"""One adapter for each wire protocol: messages to a request body, and a response body back."""

from chess_agents.models.wire.base import Wire
from chess_agents.models.wire.chat import ChatWire
from chess_agents.models.wire.messages import MessagesWire
from chess_agents.models.wire.responses import ResponsesWire

WIRES: dict[str, type[Wire]] = {
    "chat": ChatWire,
    "responses": ResponsesWire,
    "messages": MessagesWire,
}
