import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import narrkit
from narrkit import Backend, Chat, Decoding, InputError, Model

KEY = "sk-test-secret"


class Server(ThreadingHTTPServer):
    """Answers with the first word of the request, after any `faults` that it is given."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.faults, self.requests, self.busy, self.busiest = [], [], set(), 0
        self.url = f"http://127.0.0.1:{self.server_port}/v1"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(body | {"key": self.headers["Authorization"], "at": time.monotonic()})
        server.busy.add(self)
        server.busiest = max(server.busiest, len(server.busy))
        time.sleep(0.02)
        text = (body.get("prompt") or body["messages"][-1]["content"]).split()[0] + "\nMore."
        choice = {"text": text, "message": {"content": text}, "finish_reason": "stop"}
        status, headers, reply = server.faults.pop(0) if server.faults else (200, {}, {"choices": [choice]})
        server.busy.remove(self)
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    with Server() as running:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def served(**settings):
    return Model("big", backend=narrkit.load(Backend, "openai", **settings))


def evaluation(quiz, *overrides):
    return ("eval", "--data", quiz, "--out", "run", "backend=openai", "model.id=big", *overrides)


def test_a_run_keeps_its_order_bounds_its_requests_and_saves_no_key(cli, quiz, server):
    assert cli(*evaluation(quiz, "backend.concurrency=3")).status == 0
    answers = [line["prediction"] for line in narrkit.Run(Path("run")).predictions()]
    assert answers == ["Petra", "Petra", "Zoë", "The", "Idris", "The", "Old"]
    assert server.busiest <= 3
    assert {request["key"] for request in server.requests} == {f"Bearer {KEY}"}
    assert not any(KEY in file.read_text() for file in Path("run").iterdir())


def test_retry_after_is_honoured(server):
    server.faults = [(429, {"Retry-After": "1"}, {})]
    assert served().generate(["Petra ran"], Decoding(one_line=True))[0][0].text == "Petra"
    assert server.requests[1]["at"] - server.requests[0]["at"] >= 1


def test_each_sample_has_its_own_seed(server):
    served().generate([Chat("Why?", opening="Earlier:")], Decoding(count=3, temperature=0.7, seed=5))
    assert len({request["seed"] for request in server.requests}) == 3
    assert "Earlier:" in server.requests[0]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("code", "status", "message"), [(401, 2, "refused the key"), (404, 2, "no such"), (503, 1, "cannot")]
)
def test_a_server_that_fails_stops_the_run_which_then_goes_on(cli, quiz, server, code, status, message):
    server.faults = [(code, {}, {"error": {"message": f"no good: {KEY}"}})]
    command = evaluation(quiz, "backend.retries=0", "backend.concurrency=1")
    stopped = cli(*command)
    assert stopped.status == status
    assert message in stopped.err
    assert KEY not in stopped.err + Path("run/results.json").read_text()
    assert json.loads(cli(*command, "--json").out)["failed"] == 0


@pytest.mark.parametrize("reply", [{}, {"choices": [{"message": {"content": None}, "finish_reason": "length"}]}])
def test_an_empty_reply_is_an_error_and_no_answer(server, reply):
    server.faults = [(200, {}, reply)]
    with pytest.raises(narrkit.NarrkitError, match=r"no text|wrote nothing"):
        served().generate([Chat("Who?")], Decoding())


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("reader.beams=2", "does not offer beams"),
        ("precision=int8", "server chooses"),
        ("backend.base_url=http://a:b@127.0.0.1", "plain"),
    ],
)
def test_what_a_server_cannot_do_is_refused(cli, quiz, server, override, message):
    refused = cli(*evaluation(quiz, override))
    assert (refused.status, server.requests) == (2, [])
    assert message in refused.err


def test_someone_elses_config_cannot_send_the_key_to_their_server(cli, quiz, server, monkeypatch):
    cli(*evaluation(quiz, f"backend.base_url={server.url}"))
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(InputError, match="would send OPENAI_API_KEY"):
        narrkit.rerun("run/config.yaml")
