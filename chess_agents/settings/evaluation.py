"""An evaluation's settings."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from chess_agents.settings.base import Settings
from chess_agents.settings.cases import Case, OneOrMore
from chess_agents.settings.connection import Connection, model_shorthand
from chess_agents.settings.player import Player
from chess_agents.settings.tournament import Seed


class Judge(Connection):
    rubric: str | None = None


class ScoringEngine(Settings):
    command: str = "stockfish"
    nodes: int = Field(default=100_000, ge=1)


class Puzzles(Settings):
    path: str
    limit: int | None = Field(default=None, ge=1)


def _or_just(key: str) -> BeforeValidator:
    def expand(value: Any) -> Any:
        return {key: value} if isinstance(value, str) else value

    return BeforeValidator(expand)


class Evaluation(Settings):
    name: str = ""
    players: list[Annotated[Player, BeforeValidator(model_shorthand)]] = Field(default_factory=list)
    cases: list[Case] = Field(default_factory=list)
    # "builtin", or other evaluation files, for their cases.
    include: OneOrMore = Field(default_factory=list)
    puzzles: Annotated[Puzzles, _or_just("path")] | None = None

    judge: Annotated[Judge, BeforeValidator(model_shorthand)] | None = None
    engine: Annotated[ScoringEngine, _or_just("command")] | None = None
    min_score: float | None = Field(default=None, ge=0, le=1)

    repeats: int = Field(default=1, ge=1, le=1000)
    concurrency: int = Field(default=8, ge=1)
    seed: Seed = 0
    max_cost_usd: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=0)
