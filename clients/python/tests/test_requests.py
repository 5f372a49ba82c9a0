import pickle
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from docket_context import Docket, DocketError


def error_of(action, *arguments, **keywords):
    with pytest.raises(DocketError) as raised:
        action(*arguments, **keywords)
    return raised.value


@pytest.fixture
def other_server():
    """A server that is not Docket. It records each path, drops requests to /v1/sessions/..., and redirects the rest."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            if "/v1/sessions/" not in self.path:
                self.send_response(307)
                self.send_header("location", "/elsewhere")
                self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{http.server_port}", paths
        http.shutdown()


def test_an_error_has_the_fields_of_the_problem_document(owner):
    error = error_of(owner.context.build, "word " * 2000, max_tokens=100)
    assert (error.code, error.status) == ("over_budget", 422)
    assert error.request_id
    assert error.hint in str(error)
    assert vars(pickle.loads(pickle.dumps(error))) == vars(error)


def test_a_wrong_key_is_unauthorized(server):
    with Docket(server.url, key="wrong") as client:
        assert error_of(client.me).code == "unauthorized"


def test_a_service_key_keeps_profiles_apart(service):
    ana, bo = service.profile("app/Aná 100%"), service.profile("app/bo")
    id = ana.sessions.create()["id"]
    assert ana.me()["profile"] == "app/Aná 100%"
    assert error_of(bo.sessions.get, id).code == "not_found"
    assert error_of(service.profile("other/ana").me).code == "forbidden"
    assert error_of(service.profile, "").code == "invalid_input"


@pytest.mark.parametrize(
    "id", ["", ".", "..", "../me", "%2e%2e", "last/messages", "last?a", "last#a", "\ud800"], ids=ascii
)
def test_an_id_cannot_name_another_route(owner, id):
    owner.sessions.create()
    assert error_of(owner.sessions.get, id).code in ("invalid_input", "not_found")


@pytest.mark.parametrize("value", [datetime(2030, 1, 1), float("nan"), object()])
def test_refuses_values_that_cannot_be_sent_as_json(owner, value):
    error = error_of(owner.memory.items(as_of=value).__next__)
    assert (error.code, error.status) == ("invalid_input", None)


def test_refuses_a_malformed_key_or_address_without_quoting_it(server):
    assert "hidden" not in str(error_of(Docket, server.url, key="hidden\n"))
    assert "hidden" not in str(error_of(Docket, server.url.replace("//", "//ana:hidden@"), key="key"))
    assert error_of(Docket, server.url.removeprefix("http://"), key="key").code == "invalid_input"


def test_ignores_proxy_settings_in_the_environment(server, service_key, other_server, monkeypatch):
    url, paths = other_server
    for name, value in {"http_proxy": url, "all_proxy": url, "no_proxy": ""}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
    with Docket(server.url, key=service_key) as client:
        assert client.profile("app/ana").me()["role"] == "owner"
    assert paths == []


def test_follows_no_redirect_and_repeats_no_request(other_server):
    url, paths = other_server
    with Docket(f"{url}/docket/", key="key") as client:
        assert error_of(client.me).code == "unexpected_response"
        assert error_of(client.sessions.get, "a/b").code == "connection_error"
    assert paths == ["/docket/v1/me", "/docket/v1/sessions/a%2Fb"]
