import json
from itertools import pairwise

import pytest
from playing import chat_for, play_out

from inquiry_eval import Hint, InquiryError, Lab
from inquiry_eval.prompts import DEFAULTS


@pytest.mark.parametrize("learner", ["ideal", "systematic", "novice"])
@pytest.mark.parametrize("guide", ["il_ver", "gil", "aot_control"])
@pytest.mark.parametrize("arguments", [{"distractors": 2}, {"noise": 0.02, "verifier": "data"}], ids=str)
def test_rewording_every_prompt_changes_no_reference_learner(tmp_path, learner, guide, arguments):
    (tmp_path / "other.yaml").write_text(json.dumps(dict.fromkeys(DEFAULTS, "Autre chose.")))
    records = []
    for prompts in (None, tmp_path / "other.yaml"):
        lab = Lab(guide, variables=3, count=1, prompts=prompts, **arguments)
        chat = lab.conversation(lab.problems[0])
        play_out(chat, learner)
        records.append([step for step in chat.episode.record.steps if not isinstance(step, Hint)])
    assert records[0] == records[1]


def test_the_first_observation_is_not_asked_about_as_a_change():
    first, second = (request[-1].content for request in play_out(chat_for("gil"), "novice")[1:4:2])
    assert "changed" not in first and "which input was changed" in second


@pytest.mark.parametrize("guide", ["il", "gil"])
def test_no_prompt_has_a_placeholder_for_a_formula_to_copy(guide):
    chat = chat_for(guide)
    chat.reply("")
    text = "".join(message.content for message in play_out(chat, "novice")[-1])
    assert "<formula>" not in text and "(no step)" not in text


def test_a_free_learner_gets_the_forms_in_full_at_first_and_after_a_mistake():
    chat = chat_for("il")
    for reply in ("Action: set(A=1)", "Action: set(", "Action: set(A=2)"):
        chat.reply(reply)
    assert ["A=<number>" in message.content for message in chat.messages[::2]] == [True, False, True, False]


def test_verbatim_keeps_each_reply_as_written_up_to_its_first_action():
    chat = chat_for("il", history="verbatim")
    kept = [
        "<think>Hm.</think>\n\n**Thought:**  go \n**Action:** set( A = 1.50 )",
        "Action: set(Q=1)",
        " ",
        "So.",
    ]
    requests = [chat.request()]
    for reply in [f"{kept[0]}\nObservation: 7\nAction: finish(D = A)", *kept[1:]]:
        chat.reply(reply)
        requests.append(chat.request())
    assert [message.content for message in chat.messages if message.role == "assistant"] == kept
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(requests))
    with pytest.raises(InquiryError, match="needs a chat"):
        Lab(history="verbatim", protocol="single_prompt")
