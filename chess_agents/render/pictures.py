"""A position as SVG or PNG, and a game as a GIF."""

import io
from collections.abc import Iterable
from types import ModuleType

import chess
import chess.svg

from chess_agents.errors import InputError

_FRAME_MS, _LAST_FRAME_MS = 800, 3000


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


def game_gif(boards: Iterable[chess.Board], *, size: int = 400, flipped: bool = False) -> bytes:
    """One frame a position, resting on the last."""
    _cairosvg()
    from PIL import Image

    frames = [
        Image.open(io.BytesIO(board_png(board, size=size, flipped=flipped)))
        .convert("RGB")
        .quantize(method=Image.Quantize.FASTOCTREE)
        for board in boards
    ]
    durations = [_FRAME_MS] * (len(frames) - 1) + [_LAST_FRAME_MS]
    output = io.BytesIO()
    frames[0].save(
        output,
        "GIF",
        save_all=True,
        append_images=frames[1:],
        duration=durations if len(frames) > 1 else _LAST_FRAME_MS,
        loop=0,
    )
    return output.getvalue()


def _cairosvg() -> ModuleType:
    try:
        import cairosvg
    except OSError:
        raise InputError(
            "PNG and GIF need the Cairo library: 'apt install libcairo2', 'brew install cairo', "
            "or on Windows 'conda install cairo'. SVG and HTML work without it."
        ) from None
    return cairosvg  # type: ignore[no-any-return]
