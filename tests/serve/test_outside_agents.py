"""Agents at `/mcp`, through the SDK's client."""

import re

import anyio
import pytest
from classroom import Person, room_in, running
from inspect_ai.log import list_eval_logs, read_eval_log
from installing import command
from mcp import Client
from playing import ROOT, evaluate

from inquiry_eval import episode_record, limits
from inquiry_eval.chat.messages import Message
from inquiry_eval.learners.players import learner
from inquiry_eval.report.data.results import read_results
from inquiry_eval.serve.door import Door


async def joined(client, **arguments):
    opening = (await client.call_tool("next_episode", arguments)).content[0].text
    return opening, {"player_key": re.search(r"player_key is (\w+)", opening)[1]}


def test_an_agent_takes_the_steps_that_it_takes_in_an_eval(tmp_path):
    async def play(url):
        async with Client(f"{url}/mcp") as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            assert tools == ["next_episode", "set", "think", "hypothesis", "finish"]
            opening, key = await joined(client, name="ideal")
            messages = [Message("user", opening)]
            while "all your episodes" not in messages[-1].content:
                reply = learner("ideal").reply(messages, with_tools=True)
                (call,) = reply.calls
                result = await client.call_tool(call.name, {**call.arguments, **key})
                messages += [reply, Message("tool", result.content[0].text, answers=call)]

    with running(room_in(tmp_path / "served", "gil", episodes=1)) as url:
        anyio.run(play, url)
    log = read_eval_log(list_eval_logs(str(tmp_path / "served"))[0])
    (sample,) = log.samples
    arguments = {"variables": 3, "protocol": "tools"}
    (usual,) = evaluate(tmp_path / "eval", args=arguments, limit=None, sample_id=sample.id).samples
    assert log.eval.model == "agent/ideal" and "player" not in sample.metadata
    assert episode_record(sample).steps == episode_record(usual).steps
    assert [one.text for one in sample.messages] == [one.text for one in usual.messages]
    assert {name: one.answer for name, one in sample.scores.items()} == {
        name: one.answer for name, one in usual.scores.items()
    }


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_has_a_models_rules(tmp_path, mode):
    async def play(url):
        async with Client(f"{url}/mcp", mode=mode) as client:

            async def refused(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.is_error and result.content[0].text

            assert "join code" in await refused("next_episode", name="x")
            assert "name of a cohort or an agent" in await refused("next_episode", join_code="sesame1")
            assert "Give the player_key" in await refused("set", player_key=ada.key, A=1)
            _, key = await joined(client, name="sloppy", join_code="sesame1")
            assert not await refused("set", A=1, B=2, C=3, **key)
            again, _ = await joined(client, **key)
            assert "Episode 1 of 2" in again and "Observation: {A: 1, B: 2, C: 3," in again
            for _ in range(limits.CORRECTIONS_PER_STEP):
                assert "could not use that reply" in await refused("set", A=[["x"]], **key)
            assert "Give your final equation" in await refused("give_up", **key)
            assert not await refused("finish", equation="D = A", **key)
            assert "Call next_episode" in await refused("set", A=1, **key)
            await joined(client, **key)

    with running(room_in(tmp_path), Door(code="sesame1")) as url:
        ada = Person(url, code="sesame1")
        anyio.run(play, url)
    (agent,) = read_results(tmp_path).conditions
    assert agent.name.model == "agent/sloppy"
    assert agent.scored[["end", "calls", "correct"]].sort_values("end").values.tolist() == [
        ["finished", 5, 0],
        ["stopped", 0, 0],
    ]


@pytest.mark.slow
def test_the_manuals_examples(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9")  # the bridge answers in its place
    manual = (ROOT / "docs" / "serve.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"`(\w+\.py)`:\n\n```python\n(.*?)```", manual, re.DOTALL):
        (tmp_path / name).write_text(code, encoding="utf-8")
    with running(room_in(tmp_path / "served")) as url:
        said = command("python", "client.py", f"{url}/mcp", cwd=tmp_path)
    assert said.stdout.startswith("Observation: {A: 1, B: 2, C: 3,"), said.stderr
    bridged = command(*manual.splitlines()[-2].split(), cwd=tmp_path)
    assert bridged.returncode == 0 and read_results(tmp_path / "logs").conditions[0].accuracy.value == 1
