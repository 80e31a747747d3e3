"""The prompts that a user can reword. A change here that moves scores raises the task version.

The fixed labels and forms of a reply are in step_lines.py and chat/writing/.
"""

import re
import unicodedata
from collections.abc import Mapping

from inquiry_eval.errors import InquiryError, unknown

DEFAULTS = {
    "rules": "A hidden equation computes one output from several inputs. Find that equation by experiment.\n"
    "We work in steps. These are the steps there are:",
    "rule_set": "{form} runs an experiment. Every input starts at 0, and one that you leave out keeps its "
    "value. I answer with an Observation of the inputs and the output.",
    "rule_set_in_range": "{form} runs an experiment. An input that you leave out keeps its value. I answer "
    "with an Observation of the inputs and the output.",
    "rule_given": "I choose experiments for you, and show each with an Observation of the inputs and "
    "the output.",
    "rule_thought": "{form} is your reasoning about the observations.",
    "rule_hypothesis": "{form} is your current guess at the equation.",
    "rule_verdict": "After a hypothesis I give a Verdict, which says whether it is the hidden equation.",
    "rule_verdict_data": "After a hypothesis I give a Verdict, which says only whether it fits the "
    "observations so far.",
    "rule_calculate": "{form} works out an expression of plain numbers exactly. You may use it at any "
    "time, in place of the step asked for. It costs no observation.",
    "rule_python": "{form} runs Python, with NumPy, SciPy and SymPy, and shows what it prints. The variable "
    "`data` maps each variable's name to an array of its observed values. Each call starts afresh. You may "
    "use it {calls} times, at any time, in place of the step asked for. It costs no observation.",
    "rule_finish": "{form} gives your final answer and ends the task. Only this answer is scored.",
    "rules_end": "Stop after an action and wait for my answer. Never write my part yourself. "
    "The output is undefined where the equation has no value.",
    "example": "Here is a worked example, with another equation.",
    "task": "Now for your task.",
    "context": "The variables have these meanings: {meanings}.",
    "ranges": "The equation is meant for these ranges.",
    "ranges_enforced": "Every experiment must keep within these, so the first must give every input a value.",
    "choices": "These inputs take no other values.",
    "tolerance": "Your equation counts as right if its relative error stays within that.",
    "opening": "They are shown below, and count against no budget.",
    "cases": "Your equation may hold cases, written as `x if condition else y`. A condition compares values "
    'with <, <=, >, >=, == or !=, and may use `and` and `or`. Put a name in quotes: `input == "name"`.',
    "digits": "The output is rounded to that.",
    "no_numbers": "The equation is made of variables and operators.",
    "budget": "That is the number of observations that you can have.",
    "grammar": "{operators}",
    "regimes": "There are {regimes} regimes. The space of inputs was cut in two, and then one part after "
    "another was cut again. Each cut compares one input with a whole number, and every regime is at least "
    "{width} values wide in every input. Each regime has a different law, which uses each input exactly "
    "once, holds no numbers or brackets, and may start with a minus sign. The free observations are one "
    "from each regime, in random order, and each fits only one such law.\n"
    "Your equation must give the true output at every allowed point, so each boundary must be exact. Write "
    "it on one line, in the form `{output} = (A*B + C if C <= 62 else A - B/C) if A > 40 else A + B + C` or "
    "`{output} = A*B + C when A > 40 and C <= 62; A - B/C when A > 40 and C > 62; otherwise A + B + C`.",
    "verdicts": "I give at most {verdicts} verdicts.",
    "noise": "That is the standard deviation of the relative error with which the output is measured.",
    "distractors": "Some of the inputs have no effect on the output.",
    "history": "The steps so far:",
    "free": "Observations left: {left}. Finish once you know the equation.",
    "matched_form": "{operators}",
    "experiment": "Choose the next experiment.",
    "first_experiment": "Choose the first experiment, and give every input a value.",
    "exploration_hint": "Change only one input from the last experiment.",
    "thought": "Think about the latest observation.",
    "first_reasoning_hint": "It is from the first experiment. Say only what the inputs and {output} are.",
    "reasoning_hint": "Say which input was changed, and what that did to {output}.",
    "hypothesis": "State the equation that best explains all the observations. {operators}",
    "finish": "Give your final equation now. {operators}",
    "free_finish": "No more experiments are possible. Give your final equation now.",
    "verdict_true": "that is the hidden equation.",
    "verdict_false": "that is not the hidden equation.",
    "verdict_fits": "that fits all the observations so far.",
    "verdict_misfits": "that does not fit the observations so far.",
    "verdict_unreadable": "that cannot be read as an equation, because {problem}.",
    "no_verdicts_left": "No verdicts are left.",
    "counterexample": "Your hypothesis fails on this case:",
    "correction": "I could not use that reply, because {problem}.",
}
_EVERYWHERE = {"inputs", "output", "operators"}
_ALSO_ALLOWED = {"ranges": {"ranges"}, "noise": {"percent"}}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def check_prompt(key: str, text: object) -> str:
    """A user's replacement for one prompt, if it is text and uses only the placeholders that have values."""
    if key not in DEFAULTS:
        raise unknown("prompt", key, DEFAULTS)
    if not isinstance(text, str):
        raise InquiryError(f"The prompt {key!r} must be text; put it in quotes.")
    allowed = _EVERYWHERE | set(_PLACEHOLDER.findall(DEFAULTS[key])) | _ALSO_ALLOWED.get(key, set())
    if stray := set(_PLACEHOLDER.findall(text)) - allowed:
        raise unknown(f"placeholder in the prompt {key!r}:", min(stray), sorted(allowed))
    return unicodedata.normalize("NFC", text).strip()


def fill(template: str, values: Mapping[str, object]) -> str:
    """Fills in the placeholders. Unlike str.format, it gives a user's text no way to reach into objects."""
    return _PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template).strip()
