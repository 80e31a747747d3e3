"""People at a server: what they are told, what is kept, and who is let in."""

import errno
import json
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from classroom import Person, room_in
from click.testing import CliRunner
from fastapi.testclient import TestClient
from inspect_ai.log import list_eval_logs, read_eval_log
from playing import DATA

from inquiry_eval import Ask, Finish, InquiryError, Run, Set, Tell, Thought, Unusable, episode_record, limits
from inquiry_eval.cli import main
from inquiry_eval.report.data.results import read_results
from inquiry_eval.serve.app import create_app
from inquiry_eval.serve.door import Door
from inquiry_eval.serve.room import balanced_order


def client_for(room, door=None):
    """As a context, it writes the logs at its end. Without that it is a server that gets killed."""
    return TestClient(create_app(room, door or Door(), {}), "http://127.0.0.1:8765")


def truth_for(room, person):
    return room.find(person.key).chat.episode.record.equation.text


def samples_in(folder):
    return [sample for log in list_eval_logs(str(folder)) for sample in read_eval_log(log).samples]


def test_a_cohort_is_one_row_of_ordinary_logs(tmp_path):
    room = room_in(tmp_path)
    with client_for(room) as client:
        ada, bo, cy = (Person(client, name) for name in ("ada", "<b>bo</b>", "cy"))
        for person in (ada, bo, cy):
            person.step("set", A="1", B="2", C="1/2")
        ada.step("finish", equation=truth_for(room, ada))
        ada.step("next_episode")
        ada.step("finish", equation="A")
        bo.step("give_up")
    assert [result["solved"] for result in ada.state["results"]] == [True, False]
    (cohort,) = read_results(tmp_path).conditions
    assert (cohort.name.model, cohort.identity.guide) == ("human/class", "il")
    assert (cohort.counts["scored"], cohort.counts["unfinished"], cohort.counts["errored"]) == (3, 3, 0)
    assert "3 of 6 episodes scored" in CliRunner().invoke(main, ["summary", str(tmp_path)]).output
    grades = {
        (one.metadata["player"], one.metadata["position"]): one.scores and one.scores["exact_match"].value
        for one in samples_in(tmp_path)
    }
    assert grades == {("ada", 1): "C", ("ada", 2): "I", ("<b>bo</b>", 1): "I", ("cy", 1): {}}
    stored = [read_eval_log(log).model_dump_json() for log in list_eval_logs(str(tmp_path))]
    stored += [file.read_text() for file in tmp_path.glob("journals/*")]
    assert not any(secret in text for text in stored for secret in (ada.key, "testclient", "127.0.0.1"))

    written = {file: file.stat().st_mtime_ns for file in tmp_path.glob("*.eval")}
    with client_for(room_in(tmp_path)) as cy.client:
        cy.step("finish", equation="A")
    assert sum(file.stat().st_mtime_ns != time for file, time in written.items()) == 1
    assert read_results(tmp_path).conditions[0].counts["scored"] == 4


def test_no_response_holds_the_truth_before_the_end(tmp_path):
    """Two people who take the same steps at different equations are told the same, but for the outputs."""
    room = room_in(tmp_path, "gil", schedule="1")
    people = [Person(client_for(room), name) for name in ("ada", "bo")]
    for person in people:
        for _ in range(2):
            person.step("set", A="2", B="3", C="5")
            person.step("think", thought="Hm.")
            person.post("read", equation=truth_for(room, person).replace("D = ", "") + " +")
            person.step("hypothesis", equation="A")
            early = "".join(person.seen)
            person.step("finish", equation="A")
            person.step("next_episode")
        problems = room.find(person.key).problems
        assert not any(word in early for one in problems for word in (one.id, one.equation.text[4:]))
        assert [one["truth"] for one in person.state["results"]] == [one.equation.text for one in problems]
    first, second = (json.loads(person.seen[0]) | {"pseudonym": ""} for person in people)
    assert first == second


def test_a_person_is_told_all_that_a_model_is(tmp_path):
    def chatty(notebook):
        yield Tell("Welcome.")
        yield Ask({Set}, "Pick values.", hint="Try small ones.")
        yield Run()
        yield Ask({Finish}, "Now answer.")
        yield Tell("Time to look back.")
        yield Ask({Thought}, "What did you learn?")
        yield Tell("Goodbye.")

    room = room_in(tmp_path, chatty, noise=0.1, shots=1, calculator=True)
    ada = Person(client_for(room))
    model_is_told = room.lab.conversation(room.find(ada.key).problems[0]).messages[0].content
    example = model_is_told[model_is_told.index("Here is a worked") : model_is_told.index("Welcome.")]
    assert example.strip() in ada.state["rules"] and any("Noise: 10%" in one for one in ada.state["facts"])
    assert (ada.state["news"], ada.state["request"]) == (["Welcome."], "Pick values. Try small ones.")
    assert ada.step("calculate", expression="6*7").json()["news"][0].endswith("42")
    ada.step("set", A="1", B="2", C="3")
    ada.step("finish", equation="A")
    assert (ada.state["news"], ada.state["tools"]) == (["Time to look back."], ["think"])
    assert ada.step("think", thought="Little.").json()["news"] == ["Goodbye."]


def test_a_slip_costs_nothing(tmp_path):
    room = room_in(tmp_path, "il_ver")
    ada = Person(client_for(room))
    ada.step("set", A="1", B="2", C="3")
    before = ada.reload()
    for _ in range(limits.CORRECTIONS_PER_STEP + 2):
        for tool, arguments, cause in [
            ("set", {"A": "one"}, "A"),
            ("set", {"A": "1,5"}, "A"),
            ("set", {"Z": "1"}, "Z is not an input"),
            ("hypothesis", {"equation": "A +"}, "cannot be read"),
            ("finish", {"equation": "A*Q"}, "cannot be read"),
            ("calculate", {"expression": "1+1"}, "not sent"),
            ("think", {"thought": "x" * (limits.TYPED_CHARACTERS + 1)}, "at most 4000"),
            ("next_episode", {}, "no next equation"),
        ]:
            refusal = ada.step(tool, **arguments)
            assert refusal.status_code == 400 and cause in refusal.json()["detail"]
    record = room.find(ada.key).chat.episode.record
    assert ada.reload() == before and record.calls == 1 and Unusable not in map(type, record.steps)
    assert ada.post("read", equation="2ab^2").json() == {"read": "D = 2*A*B**2"}


def test_no_step_is_lost_or_repeated(tmp_path, monkeypatch):
    ada = Person(client_for(room_in(tmp_path, noise=0.1)))
    assert ada.post("join", pseudonym="ada").json() == ada.state
    ada.step("give_up")
    ada.step("next_episode")
    twice = [ada.post("step", turn=2, tool="set", arguments={"A": "1", "B": "2", "C": "3"}) for _ in range(2)]
    assert [one.status_code for one in twice] == [200, 409] and twice[0].json() == twice[1].json()

    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", full)
        assert ada.step("set", A="4").status_code == 503
    assert ada.reload() == twice[0].json()

    (journal,) = tmp_path.glob("journals/*")
    journal.write_bytes(journal.read_bytes() + b'["set", {"A"')
    for value in "56":
        before, ada.client = ada.state, client_for(room_in(tmp_path, noise=0.1))
        assert ada.reload() == before
        ada.step("set", A=value)
    assert [row[0] for row in ada.state["observations"]] == ["1", "5", "6"]
    with pytest.raises(InquiryError, match="other arguments"):
        room_in(tmp_path, noise=0.2)


def test_a_failing_guide_ends_one_episode_with_no_score(tmp_path):
    def fragile(notebook):
        yield Ask({Set})
        yield Run()
        if notebook.observations[-1].values["A"] == 13:
            raise ValueError("private words")

    with client_for(room_in(tmp_path, fragile)) as client:
        ada = Person(client)
        assert ada.step("set", A="13").json()["failed"] and "private" not in ada.seen[-1]
        assert ada.step("next_episode").json()["tools"] == ["set"]
    assert read_results(tmp_path).conditions[0].counts["errored"] == 1
    assert [episode_record(one).end for one in samples_in(tmp_path)] == ["error", "error"]


@pytest.mark.parametrize("count", [1, 2, 5, 6])
def test_the_order_is_balanced(count):
    rows = [balanced_order(count, seat) for seat in range(2 * count)]
    assert all(sorted(row) == list(range(count)) for row in rows)
    assert set(Counter(pair for row in rows for pair in enumerate(row)).values()) == {2}
    assert set(Counter(pair for row in rows for pair in pairwise(row)).values()) <= {2}


def test_who_may_join(tmp_path):
    room = room_in(tmp_path, max_players=2)
    client = client_for(room, Door(code="Sesame1"))
    assert "not the join code" in Person(client, code="é").joined.text
    ada = Person(client, "Ada", " sesame1")
    assert "already" in Person(client, " ADA", "sesame1").joined.text
    assert all("1 to 30" in Person(client, one, "sesame1").joined.text for one in (" ", "x" * 31, "a\x1bb"))
    bo = Person(client, "bo", "sesame1")
    stranger = Person(client, "cy", "sesame1")
    assert "full" in stranger.joined.text and stranger.reload() == {"needs_code": True}
    assert stranger.post("step", turn=0, tool="give_up").status_code == 401
    ada.step("set", A="1")
    assert not bo.reload()["observations"] and truth_for(room, ada) != truth_for(room, bo)
    assert ada.post("read", equation="A" * limits.REQUEST_BYTES).status_code == 413
    for _ in range(limits.WRONG_CODES_A_MINUTE):
        stranger.post("join", pseudonym="cy", code="guess")
    assert "too many" in stranger.post("join", pseudonym="cy", code="sesame1").text


@pytest.mark.parametrize("path", ["/", "/api/state", "/mcp"])
def test_other_sites_are_refused(tmp_path, path):
    client = client_for(room_in(tmp_path))
    for headers in (
        {"Host": "other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:9"},
    ):
        assert client.get(path, headers=headers).status_code == 403


def test_people_play_without_the_mcp_extra(tmp_path, monkeypatch):
    monkeypatch.setattr("inquiry_eval.serve.app.HAS_MCP", False)
    with client_for(room_in(tmp_path)) as client:
        assert "inquiry-eval[mcp]" in client.post("/mcp").text and Person(client).state["tools"]
        assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]


def test_which_hosts_are_admitted():
    local, shared = Door(), Door("0.0.0.0", "sesame1", ["Lab.test"])
    hosts = ["localhost:1", "[::1]:1", "192.0.2.7:1", "lab.test", "localhost.other.test", "[", ""]
    assert [local.admits(host, None) for host in hosts] == [True] * 2 + [False] * 5
    assert [shared.admits(host, f"https://{host}") for host in hosts] == [True] * 4 + [False] * 3
    assert not local.admits("localhost", "null")
    for reachable in (["0.0.0.0"], ["::"], [""], ["lab.test", "short"], ["127.0.0.1", None, ["lab.test"]]):
        with pytest.raises(InquiryError, match="--join-code"):
            Door(*reachable)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["il", "-Tpython=true"], "python=true"),
        (["tutored", f"-Tplugin={DATA / 'errand_guides.py'}"], "consults or polls"),
        (["polling", f"-Tplugin={DATA / 'errand_guides.py'}"], "consults or polls"),
        (["--allow-host=lab.test"], "--join-code"),
        (["--cohort=a/b"], "name of a cohort"),
    ],
)
def test_it_refuses_to_start(tmp_path, arguments, cause):
    result = CliRunner().invoke(main, ["serve", *arguments, "-Tcount=1", "--port=0", f"--log-dir={tmp_path}"])
    assert result.exit_code == 1 and cause in result.output
