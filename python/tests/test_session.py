import asyncio
import errno
import json
import os
import pickle
import re
import signal
import socket
import ssl
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Event, Thread

import numpy as np
import pytest
import scripted
from support import ROOT, output, records

import luca_world
from luca_world import AsyncSession, CircuitSession, Episode, PathwaySession, Server, ServerError, Session

KINDS = {"organism": Session, "circuit": CircuitSession, "pathway": PathwaySession}
BLOCK = {"G001": {"type": "BLOCK"}}


def kill(server):
    process = server._stop.peek()[2][0]
    process.kill()
    process.wait()


def test_a_session_matches_luca_run(script, server, db):
    kind = KINDS[script.world]
    with kind(server=server.url, **script.settings) as session:
        scripted.run(session)
        assert session.done
    assert session.scores == session.end() == script.scores
    script.assert_stored(db)


def test_plain_http_matches_luca_run(script, server, db):
    def post(url, body, **headers):
        with urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)) as response:
            return json.load(response)

    body = {"world": script.world, **script.settings}
    url = post(server.url + "/v1/episodes", body, Authorization=f"Bearer {server.token}")["url"]
    assert [post(f"{url}/tools/{call['tool']}", call["arguments"]) for call in script.calls] == script.results
    script.assert_stored(db)


def test_each_tool_has_a_method_with_its_arguments(server):
    for world, kind in KINDS.items():
        for tool in server.world(world)["tools"]:
            if tool["name"] != "end_episode":
                code = getattr(kind, tool["name"]).__code__
                assert list(code.co_varnames[1 : code.co_argcount]) == tool["input_schema"].get("required", [])


def test_the_papers_calls_and_the_budget(server):
    session = Session(server=server, seed=0, tier="easy", mode="disease", budget=2)
    assert (session.budget, session.budget_used, session.is_disease) == (2, 0, True)
    assert set(session.test_rescue(BLOCK)) == {"error"}
    assert session.run_experiment(BLOCK)["budget_remaining"] == 1
    assert session.submit_malfunction_hypothesis(target_name="G001", malfunction_type="LOCK_HI")["stored"]
    assert "restored_fraction" in session.test_rescue(BLOCK)
    assert "budget is spent" in session.run_experiment(BLOCK)["error"]
    assert [session.get_next_prediction_task().get("done") for _ in range(3)] == [None, None, True]
    assert (session.budget_used, session.budget_remaining, session.done, session.scores) == (2, 0, False, None)
    assert session.end()["prediction"] == 0
    assert "ended" in session.get_info()["error"]
    assert not Session(server=server).is_disease


def test_mistakes_are_refusals(server):
    session = Session(server=server)
    task = session.get_next_prediction_task()
    unknown = session.submit_prediction(task["task_id"], dict.fromkeys(task["phenotype_labels"], float("nan")))
    assert '"NaN" is not a finite number' in unknown["error"]
    assert "4 MiB" in session.submit_hypothesis("x" * 50_000_000)["error"]
    for result in [
        session.call(""),
        session.call("x" * 100_000),
        session.call("\ud800"),
        session.call("../end"),
        session.call("no such tool?"),
        session.run_experiment(None),
    ]:
        assert set(result) == {"error"}
    assert (session.done, session.budget_used) == (False, 0)
    assert session.end()["composite"] == 0


def test_numpy_values_are_numbers(server):
    def play(seed, matrix):
        return CircuitSession(server=server, seed=seed).submit_prediction(matrix)["scores"]

    assert play(np.int64(1), np.full((8, 2), 0.25, np.float32)) == play(1, [(0.25, 0.25)] * 8)


def test_wrong_options_name_the_choices(server, monkeypatch):
    with pytest.raises(ValueError, match="easy, medium, hard"):
        Session(server=server, tier="impossible")
    with pytest.raises(ValueError, match=r"no setting .teir."):
        Session(server=server, teir="easy")
    with pytest.raises(ValueError, match="organism, circuit"):
        Episode("ocean", server=server)
    with pytest.raises(ValueError, match="looks like http://"):
        Session(server=server.url.removeprefix("http://"))
    with pytest.raises(ServerError, match="401"):
        Session(server=Server(server.url, token="wrong"))
    monkeypatch.delenv("LUCA_TOKEN")
    with pytest.raises(ValueError, match="LUCA_TOKEN"):
        Session(server=server.url)


def test_a_server_that_cannot_start_says_why(tmp_path):
    (tmp_path / "notes.txt").write_text("This is not a database. " * 100)
    with pytest.raises(ServerError, match=r"notes\.txt"):
        Server(db=tmp_path / "notes.txt")


def test_a_dead_server_raises_even_if_the_agent_swallows_it():
    server = Server(db=None)
    with pytest.raises(ServerError, match="no score"), Session(server=server) as session:
        session.run_experiment(BLOCK)
        kill(server)
        with pytest.raises(ServerError, match="no answer"):
            session.run_experiment(BLOCK)
    assert session.scores is None
    with pytest.raises(ServerError):
        session.end()
    with pytest.raises(ServerError, match="ended with status"):
        server.close()


@pytest.mark.parametrize(
    ("error", "status", "ending"),
    [
        (ZeroDivisionError, "scored", "crashed"),
        (SystemExit, "scored", "stopped"),
        (KeyboardInterrupt, "error", "error"),
        (asyncio.CancelledError, "error", "error"),  # which is Ctrl-C, to a Session within a coroutine
    ],
)
def test_a_crash_is_scored_and_an_interruption_is_not(server, db, error, status, ending):
    with pytest.raises(error), Session(server=server) as session:
        session.run_experiment(BLOCK)
        raise error
    assert [(r["id"], r["status"], r["ending"]) for r in records(db)] == [(session.id, status, ending)]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs alarms")
@pytest.mark.parametrize("kind", [TimeoutError, ConnectionError, OSError, ValueError])
def test_what_an_agents_alarm_raises_during_a_call_is_its_own_crash(server, db, kind):
    process = server._stop.peek()[2][0]

    def ring(*_):
        process.send_signal(signal.SIGCONT)
        raise kind("out of time")

    before = signal.signal(signal.SIGALRM, ring)
    with pytest.raises(kind, match=r"^out of time"), Session(server=server) as session:
        session.run_experiment(BLOCK)
        process.send_signal(signal.SIGSTOP)  # so that the alarm finds the call waiting
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        while True:
            session.get_info()
    signal.signal(signal.SIGALRM, before)
    assert [(r["status"], r["ending"]) for r in records(db)] == [("scored", "crashed")]


def test_a_silent_server_is_not_the_agents_crash(monkeypatch):
    monkeypatch.setattr("luca_world._http.TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(ServerError, match="timed out"):
        Server(f"http://127.0.0.1:{silent.getsockname()[1]}", token="any").world("organism")


def in_play(server):
    return server.request("GET", "/v1/status")["episodes"]


def test_a_dropped_session_gives_up_its_place(server, db):
    Session(server=server)
    Session(server=server).run_experiment(BLOCK)
    assert in_play(server) == 0
    assert [record["status"] for record in records(db)] == ["unfinished"] * 2
    copy = pickle.loads(pickle.dumps(Session(server=server)))
    assert "phenotypes" in copy.run_experiment(BLOCK)


def test_a_killed_process_gives_up_its_places_though_its_forked_child_lives_on(server):
    program = f"""if True:
        import os, sys, luca_world
        session = luca_world.Session(server={server.url!r})
        if not hasattr(os, "fork") or os.fork() == 0:
            print(flush=True)
        sys.stdin.read()
    """
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as python:
        python.stdout.readline()
        assert in_play(server) == 1
        python.kill()
        for _ in range(1200):
            if in_play(server) == 0:
                return
            time.sleep(0.05)
    pytest.fail("the episode is still in play")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_that_is_forked_while_a_thread_opens_a_session_can_open_its_own(server):
    program = f"""if True:
        import os, signal, socket, threading, luca_world
        silent = socket.create_server(("127.0.0.1", 0))
        stuck = dict(server=f"http://127.0.0.1:{{silent.getsockname()[1]}}")
        threading.Thread(target=luca_world.Session, kwargs=stuck, daemon=True).start()
        connection = silent.accept()
        if os.fork() == 0:
            signal.alarm(60)
            print(luca_world.Session(server={server.url!r}).end()["earned"])
        else:
            os.wait()
    """
    assert output(sys.executable, "-c", program) == "0\n"


def test_a_session_plays_through_a_proxy_that_speaks_tls_and_closes_each_connection(server, db, tmp_path, monkeypatch):
    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            with urllib.request.urlopen(urllib.request.Request(server.url + self.path, body, self.headers)) as reply:
                self.send_response(reply.status)
                self.end_headers()
                self.wfile.write(reply.read().replace(b'"http://', b'"https://'))

    pem = tmp_path / "localhost.pem"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-keyout", pem, "-out", pem]
    output("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", *names)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True)
        Thread(target=proxy.serve_forever, args=[0.01]).start()
        url = f"https://localhost:{proxy.server_port}"
        try:
            with pytest.raises(ServerError, match="CERTIFICATE_VERIFY_FAILED"):
                Session(server=url)
            monkeypatch.setenv("SSL_CERT_FILE", str(pem))
            program = f"import luca_world; s = luca_world.Session(server={url!r}); print(s.run_experiment({{}}))"
            assert "phenotypes" in output(sys.executable, "-c", program)
        finally:
            proxy.shutdown()
    assert [record["status"] for record in records(db)] == ["unfinished"]


def test_async_sessions_match_luca_run(script, server, db):
    async def play():
        async with luca_world.AsyncEpisode(script.world, server=server, **script.settings) as session:
            assert await asyncio.gather(*(session.call(**call) for call in script.calls)) == script.results
        return session.scores

    async def main():
        return await asyncio.gather(*(play() for _ in range(8)))

    assert asyncio.run(main()) == [script.scores] * 8
    script.assert_stored(db, times=8)


def test_an_async_sessions_own_timeout_is_scored_and_its_cancellation_is_not(server, db):
    async def play(seed, error):
        async with AsyncSession(server=server, seed=seed, mode="disease") as session:
            assert (await session.get_info())["budget"] == session.budget
            assert (await session.run_experiment(BLOCK))["budget_remaining"] == session.budget_remaining
            assert session.is_disease
            raise error

    for seed, error in enumerate([asyncio.TimeoutError, asyncio.CancelledError]):
        with pytest.raises(error):
            asyncio.run(play(seed, error))
    assert sorted((r["seed"], r["ending"]) for r in records(db)) == [(0, "crashed"), (1, "error")]


def test_an_async_session_outlives_a_loop_that_left_a_call_in_flight(server):
    session, sent, answered = AsyncSession(server=server), Event(), Event()

    def slowly():
        sent.set()
        answered.wait()
        yield {"target": "G001", "type": "BLOCK"}

    async def leave():
        call = asyncio.ensure_future(session.run_experiment(slowly()))
        await asyncio.to_thread(sent.wait)
        call.cancel()

    asyncio.run(leave())
    answered.set()
    assert asyncio.run(asyncio.wait_for(session.get_summary(), 60))["budget_used"] == 1


def test_forks_follow_the_expert_and_earn_step_rewards(server):
    session = Session(
        server=server, seed=1, split="train", tier="easy", mode="disease", reward="diagnosis", step_reward=True
    )
    session.run_experiment({"G001": "BLOCK"})
    idle, taught = session.fork(2)
    assert idle.run_experiment({"G001": "BLOCK"}) == session.run_experiment({"G001": "BLOCK"})
    assert taught.budget_used == 1
    while not taught.done:
        assert "error" not in taught.call(**taught.expert_call())
    assert (taught.reward, idle.end()["diagnosis"], session.done) == (1, 0, False)
    assert sum(taught.step_rewards()) > taught.step_rewards()[0] > 0
    assert idle.step_rewards() == [taught.step_rewards()[0], 0]

    held_out = Session(server=server, seed=1)
    for ask in (held_out.fork, held_out.expert_call):
        with pytest.raises(ValueError, match="train"):
            ask()


def test_the_authors_interface_leaves_the_record_as_it_was(server, db):
    with Session(server=server, seed=0, budget=5, mode="disease") as session:
        info = session.get_info()
        assert (info.pop("budget"), info.pop("description")) == (5, session.prompt)
        assert session.get_summary()["scores"] is None
        reading = session.run_experiment(BLOCK)
        assert f"in {reading.pop('steps'):,} steps" in (ROOT / "docs" / "organism.md").read_text(encoding="utf-8")
        receipt = session.submit_malfunction_hypothesis(target_name="G001", malfunction_type="LOCK_HI")
        assert receipt.keys() == {"stored", "note"}
        rescue = session.test_rescue(BLOCK)
        assert rescue.pop("interventions") == BLOCK
    assert session.get_summary()["scores"] == session.scores
    [record] = records(db)
    assert [call["result"] for call in record["calls"]] == [info, reading, receipt, rescue]


def test_a_network_is_played_from_its_file(server, tmp_path):
    file = tmp_path / "chain.bnet"
    file.write_text("A, In\nB, A & !Other\nC, B | A\n")
    for given in (file, str(file), file.read_text()):
        session = PathwaySession(server=server, file=given, vocabulary="real", seed=0)
        session.submit_model({"A": "In", "B": "A and not Other", "C": "B or A"})
        assert session.reward == session.scores["earned"] == 1


def test_an_abandoned_episode_has_no_score(server, db):
    with Session(server=server) as session:
        session.abandon("the model's API is down")
    with pytest.raises(ServerError, match="API is down"):
        session.end()
    assert [r["status"] for r in records(db)] == ["error"]


def test_threads_and_copies_share_a_server(scripts, server, db):
    script = scripts["organism"]

    def play(_):
        session = Session(server=pickle.loads(pickle.dumps(server)), **script.settings)
        scripted.run(luca_world.attach(session.url))
        return session.end()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(play, range(16))) == [script.scores] * 16
    script.assert_stored(db, times=16)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_children_use_the_parents_server_and_leave_it_running(tmp_path):
    program = """if True:
        import os, sys, luca_world
        def play():
            with luca_world.Session(seed=1) as session:
                assert all(session.run_experiment({})["budget_remaining"] == 30 - i for i in range(31))
        play()
        child = os.fork()
        play()
        if child:
            assert os.waitpid(child, 0)[1] == 0
            play()
    """
    output(sys.executable, "-W", "error", "-c", program, cwd=tmp_path)
    assert [r["status"] for r in records(tmp_path / "luca.db")] == ["scored"] * 4


def test_a_killed_python_leaves_no_server():
    program = "import luca_world; s = luca_world.Server(db=None); print(s.url, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as python:
        server = Server(python.stdout.readline().decode().strip(), token="wrong")
        python.send_signal(signal.SIGTERM)
    for _ in range(1200):
        try:
            server.world("organism")
        except ServerError as error:
            if "no answer" in str(error):
                return
        time.sleep(0.05)
    pytest.fail("the server is still there")


def test_a_reset_while_connecting_is_a_dead_server(monkeypatch):
    def reset(*args, **kwargs):
        raise ConnectionResetError(errno.ECONNRESET, "Connection reset by peer")

    monkeypatch.setattr("socket.create_connection", reset)
    with pytest.raises(ServerError, match="no answer"):
        Server("http://127.0.0.1:1", token="any").world("organism")


def test_the_manuals_examples_run(tmp_path):
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    agent, *others = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert (ROOT / "examples" / "additive.py").read_text().endswith(agent.removeprefix("def run(session):"))
    (tmp_path / "my_agent.py").write_text(agent)
    runnable = [example for example in others if "MODEL" not in example]
    assert runnable
    for example in runnable:
        assert output(sys.executable, "-W", "error", "-c", example, cwd=tmp_path)
