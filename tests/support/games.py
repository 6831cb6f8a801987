"""Games made up for tests and benchmarks."""

import random

import chess


def endless_game(plies, seed=3):
    """Shuffles without repeating, and pushes a pawn only when the fifty moves run out."""
    board, chance = chess.Board(), random.Random(seed)
    while len(board.move_stack) < plies:
        moves = list(board.legal_moves)
        chance.shuffle(moves)
        moves.sort(
            key=lambda one: (
                board.is_zeroing(one) != (board.halfmove_clock > 80),
                board.is_capture(one),
            )
        )
        for candidate in moves:
            board.push(candidate)
            if not (board.is_check() or board.is_repetition(2) or board.is_stalemate()):
                break
            board.pop()
    return [one.uci() for one in board.move_stack]
