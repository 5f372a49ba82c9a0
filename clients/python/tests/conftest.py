import json
import secrets
import subprocess
from pathlib import Path

import pytest
from scripted_model import serving_model

from docket_context import Docket

CLI = Path(__file__).parents[3] / "dist/cli.js"


class Server:
    """The built `docket serve`, with its own store."""

    def __init__(self, home):
        self.home = home
        self.url = None

    def command_line(self, *arguments):
        return ["node", CLI, *arguments, "--home", self.home, "--json"]

    def command(self, *arguments):
        return json.loads(subprocess.check_output(self.command_line(*arguments)))

    def key(self, role, *options):
        return self.command("keys", "create", "--role", role, *options)["key"]


@pytest.fixture(scope="session")
def shared_model():
    with serving_model() as model:
        yield model


@pytest.fixture
def model(shared_model):
    shared_model.replies.clear()
    shared_model.requests.clear()
    return shared_model


@pytest.fixture(scope="session")
def server(tmp_path_factory, shared_model):
    assert CLI.exists(), "Run `npm run build` first"
    server = Server(tmp_path_factory.mktemp("home"))
    project = tmp_path_factory.mktemp("shop")
    (project / "cart.py").write_text("def total():\n    return 1\n\n\ndef pay():\n    total()\n    return total()\n")
    projects = {"shop": {"path": str(project), "profiles": ["app/*"]}}
    config = {
        "server": {"projects": projects},
        "models": {"scripted": {"api": "openai", "baseUrl": shared_model.url, "model": "scripted"}},
        "roles": {"default": "scripted", "summarizer": "scripted"},
    }
    (server.home / "config.yaml").write_text(json.dumps(config))
    with pytest.MonkeyPatch.context() as patch:
        # The tests must not write to the developer's own store.
        patch.delenv("DOCKET_DATABASE_URL", raising=False)
        with subprocess.Popen(server.command_line("serve", "--port", "0"), stdout=subprocess.PIPE) as process:
            try:
                server.url = json.loads(process.stdout.readline())["url"]
                yield server
            finally:
                process.terminate()


@pytest.fixture(scope="session")
def service_key(server):
    return server.key("owner", "--prefix", "app/")


@pytest.fixture
def service(server, service_key):
    with Docket(server.url, key=service_key) as client:
        yield client


@pytest.fixture
def profile():
    return f"app/{secrets.token_hex(4)}"


@pytest.fixture
def owner(service, profile):
    return service.profile(profile)
