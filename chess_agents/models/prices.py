"""Dollars for tokens: the player's own price, or else the genai-prices list."""

import warnings
from typing import Any

from chess_agents.game.events import Usage
from chess_agents.settings.connection import Connection, Price

_PROVIDER_IDS = {"gemini": "google"}


class Pricing:
    def __init__(self, connection: Connection) -> None:
        self._model = connection.model_name
        self._price = connection.price
        if connection.provider == "local" and not self._price:
            self._price = Price(input=0, output=0)
        # Elsewhere than at its provider, a model's name says nothing of its price.
        self._source: dict[str, Any] = (
            {"provider_api_url": connection.base_url}
            if connection.base_url
            else {"provider_id": _PROVIDER_IDS.get(connection.provider, connection.provider)}
        )
        self.is_known = bool(self._price) or (
            connection.provider != "ollama" and self._listed(Usage(1, 0, 0, 1)) is not None
        )

    def cost(self, usage: Usage) -> float | None:
        price = self._price
        if price and not (price.input or price.output or price.cached or price.cache_write):
            return 0.0
        if not self.is_known or usage.input_tokens is None or usage.output_tokens is None:
            return None
        if not price:
            return self._listed(usage)
        fresh, read, written = _input_parts(usage)
        return (
            fresh * price.input
            + read * (price.input if price.cached is None else price.cached)
            + written * (price.input if price.cache_write is None else price.cache_write)
            + usage.output_tokens * price.output
        ) / 1_000_000

    def _listed(self, usage: Usage) -> float | None:
        import genai_prices  # slow to import, and most runs with a price never need it

        _, read, written = _input_parts(usage)
        counted = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            cache_read_tokens=read or None,
            cache_write_tokens=written or None,
            output_tokens=usage.output_tokens,
        )
        try:
            with warnings.catch_warnings(action="ignore"):
                return float(
                    genai_prices.calc_price(counted, self._model, **self._source).total_price
                )
        except (LookupError, ValueError):
            return None


def _input_parts(usage: Usage) -> tuple[int, int, int]:
    """Fresh tokens, those read from the cache, and those written to it."""
    total = usage.input_tokens or 0
    read = min(usage.cached_tokens or 0, total)
    written = min(usage.cache_write_tokens or 0, total - read)
    return total - read - written, read, written
