"""Ways to play an episode in a test."""

import json
from pathlib import Path

import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from inquiry_eval import Episode, Equation, Lab, il
from inquiry_eval.chat.messages import Message
from inquiry_eval.equations.families.members import Family
from inquiry_eval.guides.built_in import PAPER_GUIDES
from inquiry_eval.lab.settings import PROTOCOLS
from inquiry_eval.learners.players import learner

__all__ = ["PAPER_GUIDES", "PROTOCOLS"]

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"


def cases(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


def member(text, **family):
    """An equation that is known to belong to a family."""
    parsed = Equation.parse(text)
    return Equation(parsed.inputs, parsed.output, parsed.expression, name="test", family=Family(**family))


def record_of(truth, *steps, guide=il, **settings):
    """The record of an episode in which each step is a reply of its own."""
    episode = Episode(member(truth) if isinstance(truth, str) else truth, guide, **settings)
    for step in steps:
        episode.answer(step)
    return episode.record


def chat_for(guide="il", **arguments):
    """A conversation about D = -A*B - C."""
    lab = Lab(guide, variables=3, **arguments)
    return lab.conversation(next(problem for problem in lab.problems if problem.key == "D = -A*B - C"))


def play_out(chat, name="ideal"):
    """Plays a reference learner to the end, and returns every request."""
    requests = []
    while messages := chat.request():
        requests.append(messages)
        reply = learner(name).reply(messages, with_tools=bool(chat.tools))
        chat.reply(reply.content, reply.calls)
    return requests


def policy_of(name):
    """A reference learner, as a function from plain chat messages to a text."""
    return lambda messages: (
        learner(name).reply([Message(**one) for one in messages], with_tools=False).content
    )


def evaluate(folder, task="gil", model="inquiry/ideal", args=None, **options):
    options = {"limit": 2, "log_realtime": False, "ctl_server": False} | options
    (log,) = inspect_ai.eval(
        f"inquiry_eval/{task}", model=model, task_args=args or {}, log_dir=str(folder), **options
    )
    return log


def answering(answer):
    """A model whose reply is `answer(messages, tools)`: a text, a tool's name and arguments, or an output."""

    def generate(input, tools, tool_choice, config):
        reply = answer(input, tools)
        if isinstance(reply, str):
            output = ModelOutput.from_content("mock", reply)
        elif isinstance(reply, ModelOutput):
            output = reply
        else:
            output = ModelOutput.for_tool_call("mock", *reply)
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    return get_model("mockllm/model", custom_outputs=generate, memoize=False)


def saying(*replies):
    """A model that gives these replies in turn, and then the last for ever."""
    waiting = list(replies)
    return answering(lambda *request: waiting.pop(0) if len(waiting) > 1 else waiting[0])


def served(server, provider="vllm"):
    """A model at a scripted server. Each has its own name, since Inspect caches vLLM addresses by name."""
    extra = {"retry_delay": 0.01} if provider == "vllm" else {"responses_api": False}
    name = f"{provider}/scripted-{server.server_port}"
    return get_model(name, base_url=server.url, api_key="unused", memoize=False, **extra)


def metrics(log):
    return {
        name: metric.value
        for score in log.results.scores
        if score.name == "exact_match"
        for name, metric in score.metrics.items()
    }
