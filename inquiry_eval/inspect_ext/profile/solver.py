"""Puts each item of a profile to the model under test, and stores what came of it."""

from dataclasses import replace
from functools import cache

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from inquiry_eval.inspect_ext.logs import PROFILE_KEY
from inquiry_eval.inspect_ext.playing.messages import calls_of, sendable, to_inspect
from inquiry_eval.inspect_ext.playing.solver import check_parser, own_message
from inquiry_eval.inspect_ext.servers.caller import Caller, ContextFull
from inquiry_eval.inspect_ext.servers.misconfigured import context_too_small
from inquiry_eval.inspect_ext.servers.outages import Outage
from inquiry_eval.inspect_ext.servers.request_settings import decoding_sent
from inquiry_eval.inspect_ext.servers.truncation import truncation_in
from inquiry_eval.lab.profile_run import ProfileRun
from inquiry_eval.profile.probe import Probe


@solver
def put_questions(run: ProfileRun, fingerprint: str) -> Solver:
    """The solver of a profile. `fingerprint` only identifies the task."""
    caller_of = cache(Caller)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        probe, caller = run.probe(str(state.sample_id)), caller_of(get_model())
        caller.cover_other_calls()
        try:
            await _ask(probe, caller, state)
        except LimitExceededError:
            raise  # the end stays open, for the scorer to settle who was to blame
        except ContextFull as error:
            probe.stop("context" if probe.record.rejections else "error")
            if not probe.record.rejections:
                raise context_too_small(str(error)) from error
        except Exception:
            probe.stop("error")
            raise
        finally:
            state.store.set(PROFILE_KEY, replace(probe.record, decoding=decoding_sent()).to_json())
        return state

    return solve


async def _ask(probe: Probe, caller: Caller, state: TaskState) -> None:
    tools = [*map(ToolInfo.model_validate, probe.tools)]
    answered: list[ModelEvent] = []
    while not probe.record.end:
        # Stop strings would cut off a model that goes through the observations one by one.
        reply = await caller.call(list(state.messages), tools, with_stops=False)
        answered.append(reply.event)
        if truncation := truncation_in(answered):
            raise Outage(truncation)
        state.output, known = reply.output, len(probe.messages)
        if tools:
            check_parser(caller, reply)
        probe.reply(reply.text, calls_of(reply.output.message), cut_off=reply.cut_off)
        if probe.record.answer is None:
            transcript().info({"rejected because": probe.record.rejections[-1]}, source="Unusable reply")
        if probe.record.end:
            state.messages.append(sendable(reply.output.message))
        elif added := probe.messages[known:]:
            state.messages.extend([own_message(reply, added[0]), *map(to_inspect, added[1:])])
        else:
            state.messages[-1] = to_inspect(probe.messages[0])
