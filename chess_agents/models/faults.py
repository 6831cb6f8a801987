"""What went wrong with a request, and whether asking again can help."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from chess_agents.errors import Stop
from chess_agents.text import one_line

FaultKind = Literal["passing", "rate_limit", "key", "credit", "model", "context", "request"]

_CREDIT = re.compile(
    r"insufficient[_ ](quota|credit|balance|funds)|credit balance|billing_(error|hard_limit)"
    r"|reached your specified .{0,20}usage limits"
)
_KEY = re.compile(
    r"invalid[_ ](x-)?api[_ -]key|api[_ ]key (not valid|expired)|api_key_invalid|valid api key"
)
_MODEL = re.compile(
    r"model_not_found|not a valid model|(invalid|unknown)[_ ]model|model not exist"
    r"|model\b.{0,100}\b(does not exist|not found)"
)
_CONTEXT = re.compile(
    r"context[_ ](length|size|window|limit)|prompt is too long|input is too long"
    r"|input token count.{0,40}exceeds|maximum (model|prompt) length"
)
# For errors inside a 200, which may name a type in place of a status.
_STATUS_OF_TYPE = {
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
    "authentication_error": 401,
    "insufficient_quota": 402,
    "invalid_api_key": 401,
    "model_not_found": 404,
    "context_length_exceeded": 400,
    "invalid_prompt": 400,
    "invalid_request_error": 400,
}


class Fault(Exception):
    def __init__(self, kind: FaultKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after

    @property
    def may_pass(self) -> bool:
        return self.kind in ("passing", "rate_limit")


class ContextFull(Stop):
    """The request is too long for the model. A shorter one may do."""


class Outage(Stop):
    """Retries are used up. A fallback model may answer."""


def classify(status: int, payload: Any, headers: Mapping[str, str]) -> Fault:
    """The fault in an error response; `payload` is its JSON, or else its text."""
    if isinstance(payload, list) and payload:  # Gemini wraps its errors in a list.
        payload = payload[0]
    error = payload.get("error") or payload if isinstance(payload, dict) else payload
    details = error if isinstance(error, dict) else {}
    said = str(details.get("message") or details.get("detail") or error or "")
    if said.lstrip().startswith("<"):
        said = "an HTML page"
    where = "an error in an HTTP 200" if status == 200 else f"HTTP {status}"
    if status == 200:
        status = _inner_status(details)
    everything = json.dumps(error)[:5000].lower()
    message = f"{where}: {one_line(said, 300)}" if said else where
    return Fault(_kind(status, everything), message, _retry_after(headers, everything))


def _inner_status(details: dict[str, Any]) -> int:
    code = str(details.get("code"))
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    return _STATUS_OF_TYPE.get(code) or _STATUS_OF_TYPE.get(str(details.get("type")), 500)


def _kind(status: int, said: str) -> FaultKind:
    if status == 402 or (status < 500 and _CREDIT.search(said)):
        return "credit"
    if status == 429:
        return "rate_limit"
    if status >= 500 or status in (408, 409, 425):
        return "passing"
    if status == 403 and re.search("moderation|flagged", said):
        return "request"
    if status == 413 or _CONTEXT.search(said):
        return "context"
    if status in (401, 403) or _KEY.search(said):
        return "key"
    return "model" if status == 404 or _MODEL.search(said) else "request"


def _retry_after(headers: Mapping[str, str], said: str) -> float | None:
    number = r"\d{1,9}(?:\.\d+)?"
    if re.fullmatch(number, milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(number, value := headers.get("retry-after", "")):
        return float(value)
    if in_body := re.search(rf'"retrydelay": "({number})s"', said):  # Gemini
        return float(in_body[1])
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
