"""A scripted provider on loopback. It refuses what the real ones refuse."""

import contextlib
import json
import random
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import chess

from tests.support.provider_replies import REPLIES, Say, call, move
from tests.support.provider_rules import RULES, Refused

APIS = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "messages"}


@dataclass
class Raw:
    """Any response at all; a status of None drops the connection."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)
    delay: float = 0


def error(status, message="scripted failure", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def _strings(value):
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
    elif isinstance(value, str):
        yield value


@dataclass
class Seen:
    api: str
    body: dict
    headers: dict
    at: float
    reply: object = None

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def text(self):
        return "\n".join(_strings([self.body.get("system"), self.messages]))

    @property
    def turn(self):
        """The text from the latest position on."""
        return self.text.rpartition("\nFEN: ")[2]

    @property
    def board(self):
        return chess.Board(self.turn.splitlines()[0], chess960="Chess960" in self.text)

    @property
    def ply(self):
        return self.board.ply() + 1

    @property
    def is_a_turn(self):
        return "<conversation>" not in self.text and "You tidy" not in self.text


def sound(seen, choose=None, remark=None, **rest):
    """Asks for the list if it can, then plays a legal move that depends on the position alone."""
    settings = json.dumps({key: seen.body[key] for key in seen.body.keys() - {"messages", "input"}})
    board = seen.board
    legal = sorted(one.uci() for one in board.legal_moves)
    chosen = choose(board) if choose else random.Random(seen.model + board.fen()).choice(legal)
    wants_list = "Possible moves are" not in seen.turn and "get_legal_moves" in settings + seen.text
    if "tools" in seen.body:
        return call("get_legal_moves", **rest) if wants_list else move(chosen, remark, **rest)
    if "json_schema" in settings:
        tool = "get_legal_moves" if wants_list else "make_move"
        return Say(json.dumps({"tool": tool, "move": chosen, "remark": remark or ""}), **rest)
    action = "get_legal_moves" if wants_list else f"make_move {chosen}"
    return Say(action + (f"\nremark: {remark}" if remark else ""), **rest)


def playing(moves):
    """A sound player that follows a game given in UCI."""
    return lambda seen: sound(seen, lambda board: moves.split()[board.ply()])


class ScriptedServer:
    def __init__(self):
        self.seen = []
        self.refused = []
        self.most_at_once = self._at_once = 0
        self._scripts = {}
        self._lock = threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, model, *replies, then=sound):
        """These replies in order, and after them whatever `then(seen)` gives."""
        self._scripts[model] = (list(replies), then)

    def requests(self, model):
        return [seen for seen in self.seen if seen.model == model]

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def respond(self, path, body, headers):
        seen = Seen(APIS[re.sub(r"^.*/v1/", "/v1/", path)], body, headers, time.monotonic())
        try:
            RULES[seen.api](body)
        except Refused as refusal:
            self.refused.append((str(refusal), body))
            return error(400, str(refusal), type="invalid_request_error")
        with self._lock:
            self.seen.append(seen)
            replies, then = self._scripts.get(seen.model, ([], sound))
            reply = replies.pop(0) if replies else then
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            reply = seen.reply = reply(seen) if callable(reply) else reply
        finally:
            with self._lock:
                self._at_once -= 1
        return reply if isinstance(reply, Raw) else Raw(200, REPLIES[seen.api](reply, body))


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    daemon_threads = True


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Some tests kill the client in the middle of a request.
        with contextlib.suppress(ConnectionError, json.JSONDecodeError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.server.owner.respond(self.path, body, headers)
        time.sleep(raw.delay)
        if raw.status is None:
            self.close_connection = True
            return
        is_text = isinstance(raw.body, str)
        data = (raw.body if is_text else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        self.send_header("Content-Type", "text/html" if is_text else "application/json")
        self.send_header("Content-Length", str(len(data)))
        for name, value in raw.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
