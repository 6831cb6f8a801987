"""Where a model's requests go, and with which key."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from chess_agents.errors import InputError
from chess_agents.settings.connection import VARIABLE, Api, Connection, checked_address


@dataclass(frozen=True)
class _Provider:
    address: str
    address_variable: str
    key_variables: tuple[str, ...]


_PROVIDERS = {
    "openai": _Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
    "anthropic": _Provider(
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    ),
    "gemini": _Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_BASE_URL",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    ),
    "openrouter": _Provider(
        "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL", ("OPENROUTER_API_KEY",)
    ),
    "ollama": _Provider("http://127.0.0.1:11434/v1", "OLLAMA_HOST", ("OLLAMA_API_KEY",)),
}


@dataclass(frozen=True)
class Endpoint:
    url: str
    api: Api
    key: str | None = field(default=None, repr=False)
    key_variable: str | None = None
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    # Whether the SDK's other variables (organisation, project, headers) are meant for it.
    ambient: bool = False
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def scrub(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "[key]")
        return text


def find_endpoint(connection: Connection) -> Endpoint:
    """A hosted model's address and key, from its settings and the environment."""
    provider = _PROVIDERS[connection.provider]
    url = _address(connection)
    if connection.api_key_env:
        variables: tuple[str, ...] = (connection.api_key_env,)
    else:
        # An address in the settings may be anyone's, so it gets only a key named beside it.
        variables = () if connection.base_url else provider.key_variables
    variable = next((name for name in variables if os.environ.get(name, "").strip()), None)
    needs_key = url == provider.address and variables and connection.provider != "ollama"
    if not variable and (needs_key or connection.api_key_env):
        raise InputError(
            f"{connection.model} needs an API key: set the environment variable {variables[0]}."
        )
    key = _secret(variable) if variable else None
    in_headers = [_secret(name) for name in VARIABLE.findall(" ".join(connection.headers.values()))]
    return Endpoint(
        url,
        api_of(connection),
        key,
        variable,
        headers=tuple(
            (name, VARIABLE.sub(lambda match: _secret(match[1]), value))
            for name, value in connection.headers.items()
        ),
        ambient=connection.provider in ("openai", "anthropic") and not connection.base_url,
        # A placeholder such as "none" is no secret, and replacing it would garble replies.
        secrets=tuple(secret for secret in (key, *in_headers) if secret and len(secret) >= 8),
    )


def api_of(connection: Connection) -> Api:
    if connection.provider == "anthropic":
        return "messages"
    is_openai_itself = (
        connection.provider == "openai"
        and not connection.base_url
        and _address(connection) == _PROVIDERS["openai"].address
    )
    return connection.api or ("responses" if is_openai_itself else "chat")


def _address(connection: Connection) -> str:
    provider = connection.provider
    url = connection.base_url or _address_from_environment(provider) or _PROVIDERS[provider].address
    # Anthropic's SDK adds /v1, which people add too.
    return url.removesuffix("/v1") if provider == "anthropic" else url


def _address_from_environment(provider: str) -> str | None:
    variable = _PROVIDERS[provider].address_variable
    if not (url := os.environ.get(variable, "").strip().rstrip("/")):
        return None
    if provider == "ollama":
        if "://" not in url:
            url = f"http://{url}" if re.search(r":\d+$", url) else f"http://{url}:11434"
        # The same variable tells Ollama's server to listen everywhere.
        url = re.sub(r"://(0\.0\.0\.0)?:", "://127.0.0.1:", url).removesuffix("/v1") + "/v1"
    try:
        return checked_address(url)
    except ValueError as error:
        raise InputError(f"The environment variable {variable} {error}") from None


def _secret(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        raise InputError(f"The environment variable {variable} is not set.")
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"The environment variable {variable} holds a character that no key has.")
    return value
