"""The viewer's routes. They only read, and serve nothing but the page and its data."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from chess_agents.errors import InputError
from chess_agents.store import browse
from chess_agents.store.database import Store
from chess_agents.store.games import load_game
from chess_agents.store.runs import find_runs
from chess_agents.store.transcripts import load_transcript, search
from chess_agents.viewer import data
from chess_agents.viewer.page import page
from chess_agents.viewer.runs import run_data, trial_data
from chess_agents.viewer.turns import exact_requests

_MOST_ROWS = 500
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
}

Query = dict[str, str]


@dataclass
class Source:
    """What is being viewed."""

    database: Path
    title: str
    # For a PGN file: whether it is still being read, and what was wrong with it.
    is_loading: bool = False
    problems: list[str] = field(default_factory=list)

    def version(self) -> str:
        """Changes with every commit. Readers come and go with an empty log, which is no change."""
        stamps = []
        for path in (self.database, self.database.with_name(f"{self.database.name}-wal")):
            try:
                found = path.stat()
            except OSError:
                continue
            stamps += [found.st_mtime_ns, found.st_size] if found.st_size else []
        return "-".join(map(str, stamps))


def create_app(source: Source) -> Starlette:
    html = page(source.title)

    async def home(_: Request) -> Response:
        return HTMLResponse(html, headers=_HEADERS)

    async def status(_: Request) -> Response:
        problems = source.problems[:_MOST_ROWS]
        return _json(
            {"version": source.version(), "loading": source.is_loading, "problems": problems}
        )

    def reading(read: Callable[[Store, Query], Any]) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            try:
                with Store(source.database) as store, store.snapshot():
                    return _json(read(store, {**request.query_params, **request.path_params}))
            except InputError as error:
                return _json({"error": str(error)}, 404)

        return respond

    routes = [Route(f"/api/{path}", reading(read)) for path, read in _READERS.items()]
    # A page on another site could otherwise point its own name at this address and read it all.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    return Starlette(
        routes=[Route("/", home), Route("/api/status", status), *routes], middleware=[hosts]
    )


def _json(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value), status, _HEADERS, "application/json")


def _number(query: Query, name: str) -> int:
    text = query.get(name) or "0"
    if not (text.isascii() and text.isdigit() and len(text) < 18):
        raise InputError(f"The {name} should be a number, not {text[:40]!r}.")
    return int(text)


def _page_of(query: Query) -> tuple[int, int]:
    return min(_number(query, "limit") or _MOST_ROWS, _MOST_ROWS), _number(query, "offset")


def _games(store: Store, query: Query) -> Any:
    words = {key: query.get(key) for key in ("player", "opponent", "name", "result", "termination")}
    wanted = browse.GameFilter(_number(query, "tournament"), **words)
    return data.game_rows(store, wanted, *_page_of(query))


def _game(store: Store, query: Query) -> Any:
    game = load_game(store, _number(query, "id"))
    return data.game_data(store, game, load_transcript(store, game.id))


def _requests(store: Store, query: Query) -> Any:
    game = load_game(store, _number(query, "id"))
    return exact_requests(game, load_transcript(store, game.id), _number(query, "ply") or None)


def _search(store: Store, query: Query) -> Any:
    hits = search(store, query.get("words", ""), None, _number(query, "tournament") or None)
    return list(map(asdict, hits))


def _tournament(store: Store, query: Query) -> Any:
    number = _number(query, "id")
    return {"name": browse.tournament_name(store, number) if number else "All games"}


_READERS: dict[str, Callable[[Store, Query], Any]] = {
    "games": _games,
    "games/{id}": _game,
    "games/{id}/requests": _requests,
    "tournaments": lambda store, query: browse.find_tournaments(store, *_page_of(query)),
    "tournaments/{id}": _tournament,
    "tournaments/{id}/standings": lambda store, query: data.standings_data(
        store, _number(query, "id")
    ),
    "search": _search,
    "runs": lambda store, query: find_runs(store, *_page_of(query)),
    "runs/{id}": lambda store, query: run_data(store, _number(query, "id")),
    "trials/{id}": lambda store, query: trial_data(store, _number(query, "id")),
}
