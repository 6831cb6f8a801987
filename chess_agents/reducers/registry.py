"""From a player's `reducers` setting to things that reduce."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from chess_agents.errors import InputError, Stop
from chess_agents.game.messages import Message
from chess_agents.reducers.base import BuiltIn, Scope
from chess_agents.reducers.trimming import DropToolCalls, DropWords, LastMessages, TokenBudget
from chess_agents.reducers.with_model import ModelSelect, Summarize
from chess_agents.settings import plugins
from chess_agents.settings.connection import Connection

BUILT_IN: dict[str, type[BuiltIn]] = {
    "last_messages": LastMessages,
    "token_budget": TokenBudget,
    "drop_tool_calls": DropToolCalls,
    "drop_words": DropWords,
    "summarize": Summarize,
    "model_select": ModelSelect,
}


@dataclass(frozen=True)
class UsersReducer:
    name: str
    reduce: Callable[[list[Message]], Any]

    def connection(self) -> Connection | None:
        return None

    async def keep(self, scope: Scope) -> list[Message]:
        try:
            kept = list(
                await plugins.resolved(self.reduce([*scope.system, *scope.history, *scope.turn]))
            )
        except Exception as error:
            raise Stop(
                f"The reducer {self.name} failed: {type(error).__name__}: {error}"
            ) from error
        if not all(isinstance(message, Message) and message.is_well_formed() for message in kept):
            raise Stop(f"The reducer {self.name} must return a list of chess_agents.Message.")
        return kept


Reducer = BuiltIn | UsersReducer


def create_reducer(plugin: Any) -> Reducer:
    reducer = plugins.create(plugin, BUILT_IN)
    if isinstance(reducer, BuiltIn):
        return reducer
    name, reduce = plugins.name_of(plugin), getattr(reducer, "reduce", reducer)
    if not callable(reduce):
        raise InputError(f"The reducer {name} needs a method reduce(messages).")
    return UsersReducer(name, reduce)
