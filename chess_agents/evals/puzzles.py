"""Puzzles as cases, from EPD or from the CSV layout of lichess's puzzle database."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from chess_agents.errors import InputError
from chess_agents.pgn.epd import Position, read_epd
from chess_agents.pgn.lines import read_lines
from chess_agents.settings.base import SettingsError
from chess_agents.settings.cases import Case

# Lichess's whole file has millions; nobody means to pay for them all.
_MOST_UNASKED = 10_000
_RANKS = re.compile(r"(?:[1-8a-z]+/){3}", re.IGNORECASE)
_UCI_LINE = re.compile(r"(?:[a-h][1-8]){2}[qrbn]?(?: [a-h]|$)", re.IGNORECASE)
_TYPOGRAPHY = str.maketrans("–—−“”„", '---"""', "\ufeff\u200b")
_DELIMITERS = ",;\t|"


def load_puzzles(path: Path, limit: int | None) -> list[Case]:
    found = _from_epd(path) if _is_epd(path) else _from_table(path)
    cases = []
    for line, values in islice(found, limit or _MOST_UNASKED + 1):
        try:
            cases.append(Case(**values))
        except SettingsError as error:
            raise InputError(f"{path}, line {line}: {error.problem}") from None
    if not cases:
        raise InputError(f"{path} has no puzzles: it is neither EPD nor lichess's CSV.")
    if not limit and len(cases) > _MOST_UNASKED:
        raise InputError(f"{path} has over {_MOST_UNASKED:,} puzzles. Say how many with a limit.")
    return cases


def _is_epd(path: Path) -> bool:
    first = next(filter(_RANKS.search, read_lines(path)), "")
    has_solution = re.search(r"\s(?:bm|am|dm|pv)\s", first, re.IGNORECASE)
    return bool(has_solution) or path.suffix.lower() == ".epd"


def _from_epd(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for position in read_epd(path):
        best, avoided = _solutions(position), position.operations.get("am", "")
        if not (best or avoided):
            raise InputError(f"{path}, line {position.line}: no solution (bm, am, pv or dm 1).")
        name = position.operations.get("id") or f"{path.stem}, line {position.line}"
        start = {"fen": position.start.fen, "chess960": position.start.chess960}
        yield position.line, {"name": name, **start, "expect_move": best, "avoid_move": avoided}


def _solutions(position: Position) -> str:
    operations, board = position.operations, position.start.board()
    if "bm" not in operations and operations.get("dm") == "1":
        return " ".join(san for san in map(board.san, board.legal_moves) if san.endswith("#"))
    return operations.get("bm") or operations.get("pv", "").partition(" ")[0]


def _from_table(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Columns go by their headings; with none, by lichess's order around the FEN."""
    columns: dict[str, int] = {}
    for line, cells in _rows(path):
        headings = {re.sub(r"[\W_]", "", cell.lower()): place for place, cell in enumerate(cells)}
        if {"fen", "moves"} <= headings.keys():
            columns = headings
            continue
        fen = next(
            (place for place, cell in enumerate(cells) if _RANKS.search(cell) and " " in cell), None
        )
        if fen is None:
            # Titles and totals may stand around the puzzles; a row with moves is none of those.
            if any(map(_UCI_LINE.match, cells)):
                raise InputError(f"{path}, line {line}: the puzzle has no FEN.")
            continue
        places = columns or {"puzzleid": fen - 1, "moves": fen + 1, "themes": fen + 6}
        row = {name: cells[place] for name, place in places.items() if 0 <= place < len(cells)}
        moves = row.get("moves", "").split()
        if len(moves) < 2 or len(moves) % 2:
            raise InputError(
                f"{path}, line {line}: Moves should hold the opponent's move and then the "
                f"solution, an even number in all, not {row.get('moves', '')[:60]!r}."
            )
        name = row.get("puzzleid") or row.get("id") or f"{path.stem}, line {line}"
        about = {"name": name, "notes": row.get("themes") or None}
        yield line, {**about, "fen": cells[fen], "moves": moves[:1], "expect_line": moves[1:]}


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """A puzzle is one line, so each line can be split by itself, at its own delimiter."""
    for number, raw in enumerate(read_lines(path), start=1):
        line = raw.translate(_TYPOGRAPHY)[:10_000].replace("\0", "")
        if line.lstrip().startswith("#"):
            continue
        splits = [
            next(csv.reader([line], delimiter=one, skipinitialspace=True), [])
            for one in _DELIMITERS
        ]
        cells = max(splits, key=len)
        if len(cells) == 1 and "," in cells[0]:  # A spreadsheet that took each row for one cell.
            cells = next(csv.reader(cells))
        yield number, [" ".join(cell.strip("'").split()) for cell in cells]
