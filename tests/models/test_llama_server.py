"""All three APIs against llama.cpp's own server, with a real model behind it."""

import socket
import subprocess

import httpx2
import pytest

from tests.support.product import program, wait_until

pytestmark = pytest.mark.xdist_group("real model")

APIS = {
    "chat": {"model": "openai:smol"},
    "responses": {"model": "openai:smol", "api": "responses"},
    "messages": {"model": "anthropic:smol"},
}


@pytest.fixture(scope="module")
def llama(local_weights):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        program("llama-server"),
        "-m",
        local_weights,
        "--port",
        str(port),
        "--host",
        "127.0.0.1",
    ]
    command += ["--threads", "1", "--ctx-size", "1024", "--parallel", "1"]

    def is_up():
        assert process.poll() is None, "llama-server died"
        try:
            return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx2.TransportError:
            return False

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(is_up)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.mark.parametrize("protocol", ["tools", "json"])
@pytest.mark.parametrize("api", APIS)
def test_every_request_is_accepted_and_counted(app, llama, api, protocol):
    settings = {"name": "smol", "base_url": llama, "protocol": protocol, "max_output_tokens": 40}
    app.play(settings | APIS[api])
    game = app.game
    assert game["result"] != "*" and game["failed_requests"] == 0
    assert game["input_tokens"] > 50 and game["output_tokens"] > 0
    if (api, protocol) == ("chat", "json"):
        assert len(game["moves"]) == 1


@pytest.mark.parametrize("api", APIS)
def test_a_real_full_context_is_recognised(app, llama, api):
    settings = {"name": "smol", "base_url": llama, "system_prompt": "Play well. " * 600}
    assert "context is full" in app.play(settings | APIS[api], status=3).stderr
