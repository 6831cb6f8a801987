"""Cutting a file's lines into games, and leaving out the words around them."""

import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from chess_agents.pgn.tokens import (
    ROSTER,
    TAG_START,
    TOKEN,
    looks_like_moves,
    read_result,
    read_tag,
    without_annotations,
)
from chess_agents.text import one_line

LARGEST_GAME = 2_000_000
DEEPEST_VARIATION = 100

# What e-mail puts before a quoted line, and characters that show as nothing.
_QUOTING = re.compile(r"^(?:\s*>)+")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\xad\x1a"))
_FIRST_MOVE = re.compile(r"(?:^|[\s`*])(1\s?\.(?![.\d]))")
_NUMBERED_MOVE = re.compile(r"\d\.\s*[KQRBN]?[a-h]?x?[a-h][1-8]")


class Token(NamedTuple):
    kind: str
    text: str
    line: int


@dataclass(frozen=True)
class Problem:
    line: int
    text: str


@dataclass
class RawGame:
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    tokens: list[Token] = field(default_factory=list)
    has_moves: bool = False
    result: str | None = None
    # The file ended with this game still open.
    is_last: bool = False
    problem: Problem | None = None
    warnings: list[Problem] = field(default_factory=list)


def split_games(lines: Iterable[str]) -> Iterator[RawGame]:
    splitter = _Splitter()
    for number, line in enumerate(lines, start=1):
        yield from splitter.read(number, _QUOTING.sub("", line.translate(_INVISIBLE)))
    yield from splitter.finish(at_end=True)


class _Splitter:
    def __init__(self) -> None:
        self._game: RawGame | None = None
        self._number = self._size = 0
        self._variations: list[int] = []
        self._comment: list[str] | None = None
        self._comment_line = 0
        self._after_gap = False
        self._words_at: int | None = None

    def read(self, number: int, line: str) -> Iterator[RawGame]:
        self._number = number
        if self._comment is not None and (tag := read_tag(line)) and tag[0] in ROSTER:
            yield from self.finish()
        place = 0
        if self._comment is None:
            if not line.strip() or line.startswith("%"):
                self._after_gap = True
                return
            if self._game and self._opens_another(line):
                yield from self.finish()
            if self._game and _is_prose(line):
                self._after_gap, self._words_at = True, self._words_at or number
                if not TAG_START.search(line) and _start_of_moves(line) is None:
                    return
                if self._game.has_moves:
                    yield from self.finish()
                place = _start_of_game(line) or 0
        while place < len(line):
            if not self._game:
                if (start := _start_of_game(line[place:])) is None:
                    yield from self._stray_moves(line[place:])
                    break
                self._game, place = RawGame(number), place + start
            before = place
            place = yield from self._step(self._game, line, place)
            self._size += place - before
            if self._size > LARGEST_GAME:
                self._fail(f"the game is over the limit of {LARGEST_GAME:,} characters")
        self._after_gap = False

    def finish(self, *, at_end: bool = False) -> Iterator[RawGame]:
        if self._comment is not None:
            self._fail("the comment that opens here with { is never closed", self._comment_line)
        if self._variations:
            self._fail("the variation that opens here with ( is never closed", self._variations[-1])
        game, is_last = self._game, at_end and not self._words_at
        self._game, self._comment, self._words_at, self._variations, self._size = (
            None,
            None,
            None,
            [],
            0,
        )
        if game:
            game.is_last = is_last
            yield game

    def _opens_another(self, line: str) -> bool:
        """A game with neither tags nor a result before it shows only by starting again at 1."""
        has_moves = self._game is not None and self._game.has_moves and not self._variations
        return has_moves and self._after_gap and bool(re.match(r"\s*1\s?\.(?!\s*[.…\d])", line))

    def _step(self, game: RawGame, line: str, place: int) -> Generator[RawGame, None, int]:
        """Take one token, and return where the next begins."""
        if self._comment is not None:
            return self._in_comment(self._comment, line, place)
        match = TOKEN.match(line, place)
        if not match or not match.lastgroup:
            return len(line)
        kind, text = match.lastgroup, match[match.lastgroup]
        if text == "[":
            return (yield from self._tag(game, line, match.end() - 1))
        if self._words_at and kind != "filler":
            game.warnings.append(Problem(self._words_at, "words inside the game were passed over"))
            self._words_at = None
        if kind == "result" and not self._variations:
            game.result = text
            yield from self.finish()
        elif text == "{":
            self._comment, self._comment_line = [], self._number
        elif text == ";":
            self._add("comment", line[match.end() :])
            return len(line)
        elif kind == "mark":
            self._bracket(text)
        elif kind not in ("filler", "result"):
            game.has_moves = True
            self._add(kind, text)
        return match.end()

    def _tag(self, game: RawGame, line: str, place: int) -> Generator[RawGame, None, int]:
        tag = read_tag(line, place)
        is_repeated = tag and tag[0] in game.tags and tag[0] in (*ROSTER, "FEN")
        if is_repeated or (game.has_moves and (tag or TAG_START.match(line, place))):
            yield from self.finish()
            game = self._game = RawGame(self._number)
        if not tag:
            self._fail(f"{one_line(line[place:], 40)!r} is a broken or cut off tag")
            return len(line)
        game.tags[tag[0]], self._words_at = tag[1], None
        return tag[2]

    def _in_comment(self, parts: list[str], line: str, place: int) -> int:
        end = line.find("}", place)
        if self._size <= LARGEST_GAME:
            parts.append(line[place:] if end < 0 else line[place:end])
        if end < 0:
            return len(line)
        text, self._comment = " ".join(parts), None
        if _NUMBERED_MOVE.search(text.rpartition("{")[0]):
            self._fail("the comment that opens here with { is never closed", self._comment_line)
        self._add("comment", text)
        return end + 1

    def _bracket(self, mark: str) -> None:
        if mark == "(" and len(self._variations) >= DEEPEST_VARIATION:
            self._fail(f"variations are nested over the limit of {DEEPEST_VARIATION} deep")
        elif mark == "(":
            self._variations.append(self._number)
        elif mark == ")" and self._variations:
            self._variations.pop()
        else:
            self._fail(f"a {mark} closes nothing")
        self._add(mark, mark)

    def _add(self, kind: str, text: str) -> None:
        if self._game and not self._game.problem:
            self._game.tokens.append(Token(kind, text, self._number))

    def _fail(self, text: str, line: int | None = None) -> None:
        if self._game and not self._game.problem:
            self._game.problem = Problem(line or self._number, text)

    def _stray_moves(self, text: str) -> Iterator[RawGame]:
        bare = without_annotations(text[:2000])
        is_a_run = len(_NUMBERED_MOVE.findall(bare)) > 1 and read_result(bare.split()[-1])
        if (
            len(bare.split()) > 2
            and _NUMBERED_MOVE.search(bare)
            and (looks_like_moves(bare) or is_a_run)
        ):
            problem = Problem(self._number, f"the moves {one_line(text, 30)!r} belong to no game")
            yield RawGame(self._number, problem=problem)


def _is_prose(line: str) -> bool:
    text = line.strip()
    if text.startswith("```") or re.fullmatch(r"([-=_*~])\1{2,}", text):
        return True
    first = TOKEN.match(text)
    return bool(first and first["word"]) and len(text) > 3 and not looks_like_moves(text)


def _start_of_game(text: str) -> int | None:
    if read_tag(text):
        return 0
    for candidate in TAG_START.finditer(text):
        tag = read_tag(text, candidate.start())
        # Amid words, only a tag that could open a game counts.
        if not text[: candidate.start()].strip() or (tag and tag[0] in (*ROSTER, "FEN")):
            return candidate.start()
    return _start_of_moves(text)


def _start_of_moves(text: str) -> int | None:
    """Where a game without tags begins. Words that merely mention moves are no game."""
    if first := _FIRST_MOVE.search(text):
        before, moves = text[: first.start(1)].strip(" \t`*"), text[first.start(1) :]
        ends_a_game = any(token["result"] for token in TOKEN.finditer(moves[-200:]))
        is_set_off = not before or before.endswith((":", "}")) or ends_a_game
        has_a_move = any(token["move"] for token in TOKEN.finditer(moves[:40]))
        return first.start(1) if is_set_off and has_a_move and looks_like_moves(moves) else None
    opening = [token.lastgroup for token in TOKEN.finditer(text[:40])][:5]
    is_only_moves = opening.count("move") >= 3 and set(opening) <= {"move", "number", "result"}
    starts_midway = re.match(r"\s*(?!1\b)\d", text)
    return 0 if is_only_moves and not starts_midway else None
