import copy
import pickle

import pytest
from playing import DATA, PROTOCOLS, chat_for, play_out

from inquiry_eval import Lab
from inquiry_eval.learners.players import learner

every_way = pytest.mark.parametrize(
    "copied", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))], ids=["deepcopy", "pickle"]
)


def part_played(guide, replies, **arguments):
    chat = chat_for(guide, **arguments)
    for _ in range(replies):
        reply = learner("novice").reply(chat.request(), with_tools=bool(chat.tools))
        chat.reply(reply.content, reply.calls)
    return chat


@every_way
@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("guide", ["il_ver", "gil"])
def test_a_copy_of_a_conversation_goes_on_alone_and_alike(copied, guide, protocol):
    chat = part_played(guide, 2, protocol=protocol, noise=0.1, shots=1)
    chat.reply("Action: set(")
    twin, before = copied(chat), chat.episode.record
    requests = play_out(twin)
    assert chat.episode.record == before != twin.episode.record
    assert play_out(chat) == requests and chat.episode.record == twin.episode.record


@every_way
def test_a_copy_keeps_the_advice_and_asks_for_none_again(copied):
    chat = part_played(
        "socratic", 2, plugin=str(DATA / "tutored.py"), schedule="1-1", roles={"tutor": str.upper}
    )
    episode = copied(chat.episode)
    assert (
        episode.notebook.advice == chat.episode.notebook.advice != () and episode.ask() == chat.episode.ask()
    )


@every_way
def test_labs_records_and_steps(copied):
    lab = Lab("gil", equations="science", context=True)
    twin = copied(lab)
    assert twin.conversation(twin.problems[3]).request() == lab.conversation(lab.problems[3]).request()
    record = part_played("gil", 5).episode.record
    assert copied(record) == record and copied(record.steps) == record.steps
