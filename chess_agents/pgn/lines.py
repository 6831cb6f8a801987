"""A file's lines as they stream in, whatever its encoding and line endings."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

from chess_agents.errors import InputError
from chess_agents.text import WINDOWS_FALLBACK, encoding_of

LONGEST_LINE = 4_000_000


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            head = file.peek(4096)
            if head.startswith((b"PK\x03\x04", b"\x1f\x8b", b"BZh9", b"\x28\xb5\x2f\xfd")):
                raise InputError(f"{path} is not PGN but a compressed file. Unpack it first.")
            name = codecs.lookup(encoding or encoding_of(head)).name
            errors = WINDOWS_FALLBACK if name == "utf-8" else "replace"
            text = io.TextIOWrapper(file, name, errors)
            while line := text.readline(LONGEST_LINE + 1):
                if len(line) > LONGEST_LINE:
                    raise InputError(f"{path} has a line of over {LONGEST_LINE:,} characters.")
                yield line.rstrip("\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except LookupError:
        raise InputError(f"There is no text encoding {encoding!r}.") from None
