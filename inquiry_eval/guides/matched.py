"""The fair control for guided inquiry."""

from collections.abc import Iterator

from inquiry_eval.guides.moves import Move, Verify
from inquiry_eval.guides.notebook import Notebook
from inquiry_eval.guides.paper import free_inquiry
from inquiry_eval.steps import Hypothesis, Thought


def il_matched(notebook: Notebook) -> Iterator[Move]:
    """Free inquiry with the observations, verdicts and knowledge of the form that gil has."""
    return free_inquiry(
        notebook,
        {Thought, Hypothesis},
        observations=sum(notebook.schedule),
        verify=Verify(most=len(notebook.schedule)),
        form=notebook.prompt("matched_form"),
    )
