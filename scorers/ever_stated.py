"""Scores an episode as correct if it ever stated the true equation, whatever it finished with.

With `-S within=1` this is the accuracy of the first hypothesis, which no verdict has helped.

    inspect score LOG --scorer scorers/ever_stated.py --action append
"""

from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState

from inquiry_eval import Finish, Grade, Hypothesis, episode_record


@scorer(metrics=[accuracy(), stderr()])
def ever_stated(within: int | None = None) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score | None:
        record = episode_record(state)
        if record.end == "error":  # an outage is no wrong answer
            return None
        claims = [step.equation for step in record.steps if isinstance(step, Hypothesis | Finish)][:within]
        for number, claim in enumerate(claims, 1):
            if record.grade(claim) is Grade.CORRECT:
                return Score(value=CORRECT, answer=claim, explanation=f"Claim {number} was the truth.")
        return Score(value=INCORRECT, explanation=f"None of {len(claims)} claims was the truth.")

    return score
