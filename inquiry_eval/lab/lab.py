"""Everything that a run needs, apart from the model."""

import hashlib
import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import Any

from inquiry_eval.chat.conversation import Conversation
from inquiry_eval.chat.examples import Example, built_in_examples, read_prompt_file
from inquiry_eval.chat.opening import facts_about
from inquiry_eval.chat.wording import Wording
from inquiry_eval.datasets.problems import Problem, problems_from
from inquiry_eval.discovery.catalogue import Catalogue
from inquiry_eval.environment.engine import Episode, GuideError
from inquiry_eval.environment.record import Record
from inquiry_eval.environment.rehearsal import Manner, manner_of, rehearse, with_verdicts
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.evaluation import Point
from inquiry_eval.equations.tree import Variable, add
from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.guides.moves import Guide, Move
from inquiry_eval.lab.replay import replayable, replayed_points
from inquiry_eval.lab.settings import NAMES, Settings
from inquiry_eval.seeding import shuffled

TASK_VERSION = 2

Wrapper = Callable[[Guide], Guide]
_FILE_SETTINGS = ("equations", "prompts", "plugin")


class Lab:
    """A guide, by name, with any task arguments. Bad ones raise `InquiryError` here, not in mid-run.

    `records` holds the episodes to replay: for each sample id, one for each epoch.
    """

    def __init__(
        self, guide: str = "gil", *, records: Mapping[str, Sequence[Record]] | None = None, **arguments: Any
    ) -> None:
        self.name = str(guide)
        self.settings = settings = Settings.read(arguments)
        catalogue = Catalogue(settings.plugin)
        self._guide_entry = catalogue.guide(self.name)
        self._guide = with_options(self.name, self._guide_entry.value, settings.options)
        self._set_entry = catalogue.equation_set(settings.equations)
        self._operators = self._set_entry.value.operators
        self.problems = problems_from(
            self._set_entry.value,
            variables=settings.variables,
            count=settings.count,
            seed=settings.seed,
            abstract=settings.naming == "abstract",
            distractors=settings.distractors,
        )
        self._records = records
        if records is not None:
            self.problems = replayable(self.problems, records)
        if settings.context and not any(problem.equation.descriptions for problem in self.problems):
            raise InquiryError(
                f"context=true needs descriptions of the variables, and {settings.equations} has none."
            )
        self._prompts, own_examples = read_prompt_file(settings.prompts) if settings.prompts else ({}, [])
        if not own_examples and settings.shots not in (0, 1, 3):
            raise InquiryError(f"shots must be 0, 1 or 3, not {settings.shots}.")
        self._examples = own_examples or shuffled(built_in_examples(), "examples", settings.seed)
        self._manners: dict[tuple[int, Wrapper | None], tuple[Guide, Manner]] = {}
        for problem in self.problems:
            self._examples_for(problem.equation)
            self._prepared(problem.equation, None)

    def conversation(self, problem: Problem, epoch: int = 1, wrap: Wrapper | None = None) -> Conversation:
        """A new episode as a chat. Its `episode` is the engine, for a learner that needs no text."""
        settings, equation = self.settings, problem.equation
        guide, manner = self._prepared(equation, wrap)
        replay = (
            None if self._records is None else replayed_points(equation, self._records[problem.id], epoch)
        )
        episode = self._episode(equation, guide, f"{settings.seed} {problem.id} {epoch}", replay)
        facts = facts_about(
            equation, episode.notebook, settings.context, settings.distractors, settings.noise
        )
        return Conversation(episode, settings.protocol, manner, self._examples_for(equation), facts)

    def one_of_each_size(self) -> list[Problem]:
        return list({len(problem.equation.inputs): problem for problem in reversed(self.problems)}.values())[
            ::-1
        ]

    @cached_property
    def fingerprint(self) -> str:
        """Changes when anything does that could change a result, and not when a file is only moved."""
        problem = self.problems[0]
        chat = self.conversation(problem)
        asks = rehearse(chat.episode)
        wording = Wording(chat.episode.notebook)
        content = [
            TASK_VERSION,
            self.name,
            self._guide_entry.owner.source_sha256,
            {name: value for name, value in self.settings.changed().items() if name not in _FILE_SETTINGS},
            [problem.equation.to_json() for problem in self.problems],
            [
                chat.messages[0].content,
                *map(wording.request, asks),
                wording.steps(chat.episode.notebook.steps),
            ],
            self._prompts,
            [repr(example.steps) for example in self._examples if self.settings.shots],
            self._records
            and [[r.to_json()["steps"] for r in self._records[one.id]] for one in self.problems],
        ]
        return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:16]

    @property
    def provenance(self) -> dict[str, Any]:
        """What made the run, for the log."""
        verifies = any(manner.verifies for _, manner in self._manners.values())
        return {
            "guide": self.name,
            "guide_from": asdict(self._guide_entry.owner),
            "equations_from": asdict(self._set_entry.owner),
            "settings": asdict(self.settings),
            "verifier": (self.settings.verifier or "truth") if verifies else "none",
            "observations": {
                str(len(one.equation.inputs)): self._most_observed(one) for one in self.one_of_each_size()
            },
            "fingerprint": self.fingerprint,
        }

    def _most_observed(self, problem: Problem) -> int:
        episode = self.conversation(problem).episode
        rehearse(episode)
        return len(episode.notebook.observations)

    def _episode(
        self, equation: Equation, guide: Guide, seed: str, replay: Sequence[Point] | None
    ) -> Episode:
        settings = self.settings
        return Episode(
            equation,
            guide,
            schedule=settings.schedule,
            budget=settings.budget,
            verifier=settings.verifier or "truth",
            calculator=settings.calculator,
            noise=settings.noise,
            seed=seed,
            prompts=self._prompts,
            operators=self._operators,
            replay=replay,
        )

    def _prepared(self, equation: Equation, wrap: Wrapper | None) -> tuple[Guide, Manner]:
        """The guide to play and its manner, from a rehearsal on a stand-in with as many inputs."""
        key = (len(equation.inputs), wrap)
        if key not in self._manners:
            stand_in = replace(equation, expression=add((1, Variable(name)) for name in equation.inputs))
            replay = None if self._records is None else [{equation.inputs[0]: 1}] * 3
            guide = wrap(self._guide) if wrap else self._guide
            try:
                manner = manner_of(self._episode(stand_in, guide, "", replay))  # type: ignore[arg-type]
                if self.settings.verifier in ("truth", "data") and not manner.verifies:
                    guide = with_verdicts(guide)
                    manner = manner_of(self._episode(stand_in, guide, "", replay))  # type: ignore[arg-type]
            except GuideError as error:
                raise GuideError(f"Guide {self.name!r} from {self._guide_entry.owner}: {error}") from error
            self._manners[key] = guide, manner
        return self._manners[key]

    def _examples_for(self, equation: Equation) -> list[Example]:
        shots = self.settings.shots
        usable = [example for example in self._examples if shots and not example.gives_away(equation)]
        if len(usable) < shots:
            raise InquiryError(
                f"shots is {shots}, but only {len(usable)} examples differ from {equation.name}."
            )
        return usable[:shots]


def with_options(name: str, guide: Callable[..., Iterator[Move]], options: Mapping[str, Any]) -> Guide:
    parameters = list(inspect.signature(guide).parameters.values())[1:]
    named = [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    if not any(one.kind is one.VAR_KEYWORD for one in parameters):
        accepted = [one.name for one in named]
        if stray := [option for option in options if option not in accepted]:
            takes = f"the options {', '.join(accepted)}" if accepted else "no options"
            problem = unknown("argument", stray[0], [*accepted, *NAMES, "replay"])
            raise InquiryError(f"{problem} The guide {name} takes {takes}.")
    if missing := [one.name for one in named if one.default is one.empty and one.name not in options]:
        raise InquiryError(f"The guide {name!r} needs the option {missing[0]}: add -T {missing[0]}=...")
    return partial(guide, **options)
