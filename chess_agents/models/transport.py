"""Sending one request through the provider's own SDK."""

import asyncio
import json
import os
from typing import Any

import httpx2

from chess_agents.models.endpoints import Endpoint
from chess_agents.models.faults import Fault, classify
from chess_agents.models.wire.base import Json
from chess_agents.parallel import allow_open_files
from chess_agents.text import one_line, storable

_CONNECT_SECONDS = 15


class Transport:
    """Posts bodies as they are. The SDKs' typed methods would drop other providers' fields."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        from openai import DefaultAioHttpClient

        allow_open_files()
        # The default transport looks through all of its connections for every request.
        http: httpx2.AsyncClient = DefaultAioHttpClient(
            # To aiohttp, 0 is no limit and None is 100.
            limits=httpx2.Limits(max_connections=0),
            # A redirect could carry the key to another address.
            follow_redirects=False,
            trust_env=not endpoint.is_loopback,
        )
        self._sdk, self._client, headers = (
            _anthropic(endpoint, http) if endpoint.api == "messages" else _openai(endpoint, http)
        )
        given = {name.lower() for name, _ in endpoint.headers}
        self._headers = {
            name: value for name, value in headers.items() if name.lower() not in given
        }
        self._headers |= dict(endpoint.headers)

    async def post(self, path: str, body: Json, timeout: float) -> Json:
        """The response's JSON object, or a Fault. No key survives in either."""
        try:
            async with asyncio.timeout(timeout):
                response = await self._client.post(
                    path, body=body, cast_to=httpx2.Response, options={"headers": self._headers}
                )
        except self._sdk.APIStatusError as error:
            response = error.response
        except TimeoutError:
            raise Fault("passing", f"no answer within {timeout:g} s") from None
        except self._sdk.APIConnectionError as error:
            raise Fault("passing", self._endpoint.scrub(_describe(error))) from None
        try:
            payload = self._cleaned(json.loads(response.text.lstrip("\ufeff")))
        except (ValueError, RecursionError):
            payload = self._cleaned(response.text)
        if response.status_code >= 300:
            raise classify(response.status_code, payload, response.headers)
        if not isinstance(payload, dict):
            raise Fault("passing", "a response that is not a JSON object")
        return payload

    async def close(self) -> None:
        await self._client.close()

    def _cleaned(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._endpoint.scrub(storable(value))
        if isinstance(value, list):
            return [self._cleaned(item) for item in value]
        if isinstance(value, dict):
            return {self._cleaned(key): self._cleaned(item) for key, item in value.items()}
        return value


def _common(endpoint: Endpoint, http: httpx2.AsyncClient) -> Json:
    return {
        "base_url": endpoint.url,
        "http_client": http,
        # Retries and the time limit are ours, and must not be stacked on the SDK's.
        "max_retries": 0,
        "timeout": httpx2.Timeout(None, connect=_CONNECT_SECONDS),
    }


def _openai(endpoint: Endpoint, http: httpx2.AsyncClient) -> tuple[Any, Any, Json]:
    import openai

    # Without a key of its own the SDK would take OPENAI_API_KEY.
    client = openai.AsyncOpenAI(api_key=endpoint.key or "unused", **_common(endpoint, http))
    headers: Json = {}
    if not endpoint.ambient:
        others = ["OpenAI-Organization", "OpenAI-Project", *_named_in("OPENAI_CUSTOM_HEADERS")]
        headers = {name: openai.omit for name in others if name.lower() != "authorization"}
    headers["Authorization"] = f"Bearer {endpoint.key}" if endpoint.key else openai.omit
    return openai, client, headers


def _anthropic(endpoint: Endpoint, http: httpx2.AsyncClient) -> tuple[Any, Any, Json]:
    import anthropic

    client = anthropic.AsyncAnthropic(api_key="unused", **_common(endpoint, http))
    others = [] if endpoint.ambient else _named_in("ANTHROPIC_CUSTOM_HEADERS")
    headers: Json = {name: anthropic.omit for name in others if name.lower() != "x-api-key"}
    headers["X-Api-Key"] = endpoint.key or anthropic.omit
    if endpoint.key_variable == "ANTHROPIC_AUTH_TOKEN":
        headers |= {"X-Api-Key": anthropic.omit, "Authorization": f"Bearer {endpoint.key}"}
    return anthropic, client, headers


def _named_in(variable: str) -> list[str]:
    lines = os.environ.get(variable, "").splitlines()
    return [line.partition(":")[0].strip() for line in lines if ":" in line]


def _describe(error: BaseException) -> str:
    cause = error.__cause__ or error
    what = "no connection" if "Connect" in type(cause).__name__ else "a dropped connection"
    return f"{what} ({one_line(str(cause), 200) or type(cause).__name__})"
