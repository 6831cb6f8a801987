"""A position as SVG or PNG."""

from types import ModuleType

import chess
import chess.svg

from chess_agents.errors import InputError


def board_svg(board: chess.Board, *, size: int = 400, flipped: bool = False) -> str:
    """With the last move and any check marked."""
    return str(
        chess.svg.board(
            board,
            orientation=not flipped,
            lastmove=board.peek() if board.move_stack else None,
            check=board.king(board.turn) if board.is_check() else None,
            size=size,
        )
    )


def board_png(board: chess.Board, *, size: int = 400, flipped: bool = False) -> bytes:
    return bytes(_cairosvg().svg2png(board_svg(board, size=size, flipped=flipped).encode()))


def _cairosvg() -> ModuleType:
    try:
        import cairosvg
    except OSError:
        raise InputError(
            "PNG and GIF need the Cairo library: 'apt install libcairo2', 'brew install cairo', "
            "or on Windows 'conda install cairo'. SVG works without it."
        ) from None
    return cairosvg  # type: ignore[no-any-return]
