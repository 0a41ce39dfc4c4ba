import os
import re
import socket

import pytest

from tests.support.server import ScriptedServer


@pytest.fixture(autouse=True)
def no_provider_settings(monkeypatch):
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_AUTH_TOKEN", "_API_BASE", "_BASE_URL")) or re.match("(?i)AWS_|.*_PROXY$", name):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Whatever litellm makes of a test's settings, it reaches no other host."""
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def allowed(host):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return host

    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **more: look_up(allowed(host), *rest, **more))
    monkeypatch.setattr(socket.socket, "connect", lambda self, to: connect(self, (allowed(to[0]), *to[1:])))


@pytest.fixture
def server():
    with ScriptedServer() as running:
        yield running


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr("grader.agents.retry._FIRST_PAUSE", 0.0005)
