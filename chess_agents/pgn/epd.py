"""Reading positions from EPD, or from a list of FENs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from chess_agents.errors import InputError
from chess_agents.game.notation import read_position
from chess_agents.game.records import Start
from chess_agents.pgn.lines import read_lines
from chess_agents.text import one_line

_POSITION = re.compile(r"(\S+/\S+ [wb] [A-Za-z-]+ (?:-|[a-h][36]))(?: (\d+ \d+)\b)?(.*)")
_OPERATION = re.compile(r'(\w+) ?((?:"[^"]*"|[^;])*)')
_TYPOGRAPHY = str.maketrans("–—−“”„", '---"""', "\ufeff\u200b")


@dataclass(frozen=True)
class Position:
    line: int
    start: Start
    # Operands as written, such as {"bm": "Nf3 Nc3", "id": "study 4"}.
    operations: dict[str, str]


def read_epd(path: Path) -> Iterator[Position]:
    for number, raw in enumerate(read_lines(path), start=1):
        line = one_line(raw.translate(_TYPOGRAPHY))
        # Titles and remarks may stand between positions; anything with ranks in it must read.
        if line.startswith(("#", ";", "%", "//")) or not re.search(
            r"(?:[1-8a-z]+/){3}", line, re.I
        ):
            continue
        if not (match := _POSITION.fullmatch(line)):
            raise InputError(f"{path}, line {number}: {one_line(line, 70)!r} is not EPD or FEN.")
        operations = {name.lower(): text.strip(' "') for name, text in _OPERATION.findall(match[3])}
        clocks = match[2] or f"{operations.get('hmvc', 0)} {operations.get('fmvn', 1)}"
        try:
            yield Position(number, read_position(f"{match[1]} {clocks}"), operations)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
