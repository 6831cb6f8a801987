"""A board as plain letters."""

import chess


def text_diagram(board: chess.Board) -> str:
    """White's pieces are capitals, and rank 8 is on top."""
    ranks = [f"{8 - row} {line}" for row, line in enumerate(str(board).splitlines())]
    return "\n".join([*ranks, "  a b c d e f g h"])
