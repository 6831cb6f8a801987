"""What the built-in reducers share."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from chess_agents.game.messages import Message
from chess_agents.models.wire.base import Request
from chess_agents.reducers.guard import exchanges
from chess_agents.settings.base import Settings
from chess_agents.settings.connection import Connection

# Chess text is mostly digits and marks, so the usual four characters a token is far too few.
_TOKEN = re.compile(r"[A-Za-z]{1,7}|\S|\n")
_TOKENS_PER_MESSAGE = 4


class Declined(Exception):
    """The reducer leaves the thread as it is, for this reason."""


@dataclass(frozen=True)
class Scope:
    """A thread in its parts, and what a reducer may use to reduce it."""

    system: list[Message]
    history: list[Message]
    turn: list[Message]
    # Whether calls are apart from a reply's text, as under the `tools` protocol.
    native_calls: bool
    # The context is full, so a trigger counts as met.
    urgent: bool
    # Asks that model, or else the player's. Raises Declined if there is no whole answer.
    ask: Callable[[Connection | None, Request], Awaitable[str]]
    warn: Callable[[str], None]


class BuiltIn(Settings):
    async def keep(self, scope: Scope) -> list[Message]:
        """The new history."""
        raise NotImplementedError

    def connection(self) -> Connection | None:
        """A model of its own that it will ask."""
        return None


def count_tokens(messages: Iterable[Message]) -> int:
    """An estimate that needs no tokenizer."""
    return sum(_count(message.text()) + _TOKENS_PER_MESSAGE for message in messages)


@lru_cache(maxsize=8192)
def _count(text: str) -> int:
    return len(_TOKEN.findall(text))


def newest_within(
    history: Sequence[Message], room: int, size: Callable[[list[Message]], int]
) -> list[Message]:
    """The most recent whole exchanges that fit."""
    kept: list[Message] = []
    for group in reversed(exchanges(history)):
        room -= size(group)
        if room < 0:
            break
        kept[:0] = group
    return kept
