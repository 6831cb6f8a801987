"""An engine that many games share: a few processes, restarted when they crash or hang."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

import chess
import chess.engine
from chess.engine import EngineError, Limit

from chess_agents.engines.process import EngineProcess, find_command
from chess_agents.errors import InputError, Stop
from chess_agents.text import one_line

_TRIES = 3
_FAILURES = (EngineError, OSError, TimeoutError)

T = TypeVar("T")


class Engine:
    def __init__(
        self,
        command: str,
        limit: Limit,
        options: Mapping[str, Any] | None = None,
        timeout: float = 60,
    ) -> None:
        self.name = command
        self._command = find_command(command)
        self.arguments = self._command[1:]
        self._limit = limit
        self._options = options or {}
        self._timeout = timeout + (limit.time or 0)
        self._idle: list[EngineProcess] = []
        self._slots = asyncio.Semaphore(os.cpu_count() or 1)

    async def start(self, *, chess960: bool = False) -> None:
        """Try the command and its options, so that a bad one is bad input and not a stop."""
        try:
            self._idle.append(await EngineProcess.start(self._command, self._options))
        except _FAILURES as error:
            raise InputError(f"Cannot start the engine {self.name!r}: {_cause(error)}.") from None
        if chess960 and "UCI_Chess960" not in self._idle[0].uci.options:
            raise InputError(f"The engine {self.name!r} does not play Chess960.")
        self.name = self._idle[0].uci.id.get("name", self.name)

    async def best_move(self, board: chess.Board) -> chess.Move:
        async def play(uci: chess.engine.UciProtocol) -> chess.Move:
            # A new game each time empties the hash, so no move depends on what came before.
            played = await uci.play(board, self._limit, game=object())
            if not played.move:
                raise EngineError("it gave no move")
            return played.move

        return await self._ask(play)

    async def evaluate(self, board: chess.Board) -> tuple[chess.engine.Score, chess.Move | None]:
        """The score for White, and the best move."""

        async def analyse(uci: chess.engine.UciProtocol) -> chess.engine.PlayResult:
            wanted = chess.engine.INFO_SCORE
            played = await uci.play(board, self._limit, game=object(), info=wanted)
            if "score" not in played.info:
                raise EngineError("it gave no score")
            return played

        played = await self._ask(analyse)
        return played.info["score"].white(), played.move

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().kill()

    async def _ask(self, question: Callable[[chess.engine.UciProtocol], Awaitable[T]]) -> T:
        async with self._slots:
            for _ in range(_TRIES):
                try:
                    return await self._ask_once(question)
                except _FAILURES as error:
                    cause = _cause(error)
        raise Stop(f"The engine {self.name!r} failed {_TRIES} times in a row: {cause}.")

    async def _ask_once(self, question: Callable[[chess.engine.UciProtocol], Awaitable[T]]) -> T:
        process = (
            self._idle.pop()
            if self._idle
            else await EngineProcess.start(self._command, self._options)
        )
        try:
            async with asyncio.timeout(self._timeout):
                answer = await question(process.uci)
        except BaseException:
            await process.kill()
            raise
        self._idle.append(process)
        return answer


def _cause(error: BaseException) -> str:
    return (
        "it did not answer in time"
        if isinstance(error, TimeoutError)
        else one_line(str(error), 400)
    )
