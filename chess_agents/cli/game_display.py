"""Showing one game as it is played, or played back."""

from typing import Self

import chess
from rich.console import Group
from rich.live import Live
from rich.text import Text

from chess_agents.game.events import Event, GameStopped, MovePlayed, Notice, Waiting
from chess_agents.game.records import GameRecord
from chess_agents.render.chat import heading, inner_lines, move_line
from chess_agents.render.figures import spending
from chess_agents.render.terminal import board_text, console, plain
from chess_agents.text import one_line
from chess_agents.tournament.watcher import Watcher


class GameDisplay(Watcher):
    """On a screen the board stays at the bottom, and the chat scrolls by above it."""

    def __init__(self, *, inner: bool) -> None:
        self.game: GameRecord | None = None
        self._inner = inner
        self._out, self._errors = console(), console(stderr=True)
        self._board = chess.Board()
        self._live: Live | None = None
        self._said: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_live()

    def game_ready(self, game: GameRecord) -> None:
        self.game, self._board = game, game.board()
        self._out.print(heading(game))
        for move in game.moves:
            self._out.print(move_line(game, move))
        # A redrawn board would write over what a human is typing.
        if self._out.is_terminal and not self._has_human():
            self._live = Live(console=self._out, auto_refresh=False, transient=True)
            self._live.start()
        self._show_board()

    def event(self, game: GameRecord, event: Event) -> None:
        match event:
            case MovePlayed():
                self._board.push_uci(event.uci)
                self._out.print(move_line(game, event))
                self._show_board()
            case Waiting(color=color, reason=reason, seconds=seconds):
                self._message(f"{game.player(color).name} waits {seconds:.1f} s after {reason}")
            case Notice(text) | GameStopped(text):
                self.notice(text)
            case _ if self._inner:
                for line in inner_lines(event):
                    self._out.print(line)

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._message(text)

    def conclude(self, game: GameRecord) -> None:
        self._stop_live()
        self._out.print(Text("\n").append_text(self._board_text()).append("\n"))
        verdict = "Unfinished." if game.result == "*" else game.detail or ""
        self._out.print(plain(one_line(f"{game.result} {verdict}"), "bold"))
        if game.totals.requests or game.totals.failed_requests:
            self._out.print(spending(game.totals))
        if game.white.constrained or game.black.constrained:
            self._out.print(
                "constrained: it was given a schema that allows only legal moves.", style="dim"
            )

    def _message(self, text: str) -> None:
        screen = self._out if self._live and self._errors.is_terminal else self._errors
        screen.print(plain(one_line(text), "yellow"))

    def _has_human(self) -> bool:
        return self.game is not None and "human" in (self.game.white.kind, self.game.black.kind)

    def _board_text(self) -> Text:
        game = self.game
        flipped = game is not None and game.black.kind == "human" != game.white.kind
        return board_text(self._board, self._out, flipped=flipped)

    def _show_board(self) -> None:
        assert self.game
        player = self.game.player("white" if self._board.turn else "black")
        if self._live:
            status = plain(f"{one_line(player.name)} to move", "dim")
            self._live.update(Group("", self._board_text(), status), refresh=True)
        elif player.kind == "human" and not self._board.is_game_over():
            self._out.print(self._board_text())

    def _stop_live(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None
