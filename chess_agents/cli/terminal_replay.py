"""Stepping through a game with the keyboard; without one, printing every position."""

import sys
from collections import defaultdict

import click
from rich.console import Console, Group
from rich.text import Text

from chess_agents.game.records import GameRecord, Transcript
from chess_agents.render.chat import heading, in_order, inner_lines, move_line
from chess_agents.render.terminal import board_text, console, plain
from chess_agents.text import one_line

_FAR = 10**9
_STEPS = {
    **dict.fromkeys(("\x1b[C", "\x1bOC", "àM", " ", "\r", "l"), 1),
    **dict.fromkeys(("\x1b[D", "\x1bOD", "àK", "h"), -1),
    **dict.fromkeys(("\x1b[H", "\x1bOH", "\x1b[1~", "\x1b[A", "àG", "g"), -_FAR),
    **dict.fromkeys(("\x1b[F", "\x1bOF", "\x1b[4~", "\x1b[B", "àO", "G"), _FAR),
}
_HELP = "← → step   Home End   f flip   i nested chat   q quit"


class _Replay:
    def __init__(
        self, game: GameRecord, transcript: Transcript, screen: Console, inner: bool
    ) -> None:
        self.game, self.screen, self.inner, self.flipped = game, screen, inner, False
        self._board = game.start.board()
        self._chats: dict[int, list[Text]] = defaultdict(list)
        for event in in_order(game, transcript):
            self._chats[getattr(event, "ply", 0)] += inner_lines(event)

    def frame(self, ply: int) -> list[Text]:
        game, board = self.game, self._board
        while len(board.move_stack) > ply:
            board.pop()
        for move in game.moves[len(board.move_stack) : ply]:
            board.push_uci(move.uci)
        lines = [move_line(game, game.moves[ply - 1]) if ply else Text("Start")]
        lines += [board_text(board, self.screen, flipped=self.flipped), *self._chat(ply)]
        if ply == len(game.moves):
            # A forfeit or a stop leaves a chat that led to no move.
            lines += [
                *self._chat(ply + 1),
                plain(one_line(f"{game.result} {game.detail or ''}"), "bold"),
            ]
        return lines

    def _chat(self, ply: int) -> list[Text]:
        return self._chats[ply] if self.inner else []


def replay_in_terminal(game: GameRecord, transcript: Transcript, *, inner: bool) -> None:
    screen = console()
    replay, last = _Replay(game, transcript, screen, inner), len(game.moves)
    if not (screen.is_terminal and sys.stdin.isatty()):
        screen.print(heading(game))
        for ply in range(last + 1):
            screen.print(Text("\n").join([Text(), *replay.frame(ply)]))
        return
    ply, key = 0, ""
    with screen.screen() as page:
        while key not in ("q", "\x1b"):
            ply = max(0, min(last, ply + _STEPS.get(key, 0)))
            replay.flipped ^= key == "f"
            replay.inner ^= key == "i"
            page.update(
                Group(heading(game), Text(f"{ply}/{last}   {_HELP}", "dim"), "", *replay.frame(ply))
            )
            try:
                key = click.getchar()
            except EOFError:
                return
