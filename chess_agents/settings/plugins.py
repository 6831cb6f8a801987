"""Users' own players, reducers and hooks, named as `package.module:Name`."""

import importlib
import inspect
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer

from chess_agents.errors import InputError, suggest

REFERENCE = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_][\w.]*")


def _normalised(plugin: Any) -> Any:
    if isinstance(plugin, str):
        return {"type": plugin}
    if isinstance(plugin, dict) and not isinstance(plugin.get("type"), str):
        raise ValueError("needs a 'type'.")
    return plugin


def _stored(plugin: Any) -> Any:
    return plugin if isinstance(plugin, dict) else {"type": name_of(plugin), "from_python": True}


# A table with a `type` and its options, a bare type, or (from Python) the object itself.
Plugin = Annotated[Any, AfterValidator(_normalised), PlainSerializer(_stored)]


def name_of(plugin: Any) -> str:
    if isinstance(plugin, dict):
        return str(plugin["type"])
    named = plugin if inspect.isclass(plugin) or inspect.isfunction(plugin) else type(plugin)
    return f"{named.__module__}:{named.__qualname__}"


def create(plugin: Any, built_in: Mapping[str, Any]) -> Any:
    """One of ours, or a user's object: imported if it is named, and built if it is a class."""
    name, options = name_of(plugin), {}
    if isinstance(plugin, dict):
        options = {key: value for key, value in plugin.items() if key != "type"}
        if name in built_in:
            try:
                return built_in[name](**options)
            except InputError as error:
                raise InputError(f"{name}, {error}") from None
        if ":" not in name:
            advice = suggest(name, built_in)
            raise InputError(f"unknown type {name!r}.{advice} Your own is package.module:Name.")
        if options.get("from_python"):
            raise InputError(f"{name} was given as a Python object. Pass the same players again.")
        plugin = _imported(name)
    if not inspect.isclass(plugin):
        if options:
            raise InputError(f"{name} is not a class, so it takes no options.")
        return plugin
    try:
        return plugin(**options)
    except Exception as error:
        raise InputError(f"Cannot create {name}: {type(error).__name__}: {error}") from error


async def resolved(value: Any) -> Any:
    """The result of a user's function, which may be async."""
    return await value if inspect.isawaitable(value) else value


def _imported(reference: str) -> Any:
    module, _, name = reference.partition(":")
    try:
        found: Any = importlib.import_module(module)
        for part in name.split("."):
            found = getattr(found, part)
    except Exception as error:
        raise InputError(f"Cannot import {reference}: {type(error).__name__}: {error}") from error
    return found
