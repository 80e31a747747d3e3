"""Everything that a run needs, apart from the model."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from inquiry_eval.chat.conversation import Conversation, run_now
from inquiry_eval.chat.outside import Outside
from inquiry_eval.chat.writing.examples import Example, built_in_examples, read_prompts
from inquiry_eval.chat.writing.opening import Briefing, facts_about
from inquiry_eval.chat.writing.tool_calls import PYTHON
from inquiry_eval.datasets.problems import Problem, problem_for, problems_from
from inquiry_eval.datasets.sets import LevelledSet
from inquiry_eval.environment.director import GuideError
from inquiry_eval.environment.engine import Episode
from inquiry_eval.environment.record import Record
from inquiry_eval.environment.rehearsal import (
    Rehearsal,
    polled_reply,
    rehearse,
    simple_point,
    stand_in_for,
    with_verdicts,
)
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError
from inquiry_eval.guides.moves import Move
from inquiry_eval.guides.notebook import Guide
from inquiry_eval.lab.memory import Memory
from inquiry_eval.lab.options import NamedGuide, with_options
from inquiry_eval.lab.plain_outside import Role, RoleFunctions, StandIns
from inquiry_eval.lab.release import release
from inquiry_eval.lab.replay import replayable, replayed_points
from inquiry_eval.lab.settings import NAMES, Settings
from inquiry_eval.plugins.catalogue import Catalogue, unregistered
from inquiry_eval.seeding import shuffled
from inquiry_eval.steps import Observation, Verdict

TASK_VERSION = 3

Wrapper = Callable[[Guide], Guide]
logger = logging.getLogger(__name__)

# These count towards the fingerprint by what they lead to, so that a file can be moved.
_PATHS = ("equations", "prompts", "plugin", "replay", "memory")


class Lab:
    """A guide and its equations. Bad arguments raise `InquiryError` here, not in mid-run.

    Args:
        guide: The name of a registered guide, or a guide itself.
        records: Episodes to replay: for each sample id, one for each epoch.
        roles: For each role that the guide consults, a function from a prompt to an answer. The role
            `learner` answers a `Poll`.
        remembered: Episodes whose debriefs every notebook holds as its `memory`.
        **arguments: Task arguments, and the guide's options.
    """

    _argument_names: Sequence[str] = NAMES

    def __init__(
        self,
        guide: str | Callable[..., Iterator[Move]] = "gil",
        *,
        records: Mapping[str, Sequence[Record]] | None = None,
        roles: Mapping[str, Role] | None = None,
        remembered: Sequence[Record] | None = None,
        **arguments: Any,
    ) -> None:
        self.settings = settings = Settings.read(arguments)
        _check_together(settings, records, remembered)
        catalogue = Catalogue(settings.plugin)
        self._load_guide(guide, catalogue)
        self._functions = RoleFunctions(dict(roles or {}))
        self._records, self._memory = records, Memory(remembered)
        self._load_problems(catalogue)
        refused = self._levelled.refused if self._levelled else ()
        if given := [name for name in refused if getattr(settings, name)]:
            raise InquiryError(
                f"{given[0]} does not apply to {settings.equations}, where one exact observation must single "
                "out a law."
            )
        self._load_prompts()
        self._rehearsed: dict[tuple[str, Wrapper | None], tuple[Guide, Rehearsal]] = {}
        for problem in self.problems:
            self._memory.check_unseen(problem.equation)
            self._examples_for(problem.equation)
        self.warn_of_faults()
        self.roles = self._roles_consulted()
        """The model roles that the guide consults."""

    def conversation(self, problem: Problem, epoch: int = 1, wrap: Wrapper | None = None) -> Conversation:
        """A new episode as a chat. Its `episode` is the engine, for a learner that needs no text.

        Args:
            problem: One of `problems`.
            epoch: Picks the noise, and the episode to replay.
            wrap: Takes the guide, and returns the one to play.
        """
        return self._started(*self.episode(problem, epoch, wrap), self._functions)

    def rehearsal(self, problem: Problem) -> Conversation:
        """As `conversation`, with a stand-in for every role and tool, so that it costs nothing."""
        episode, briefing = self.episode(problem)
        return self._started(episode, briefing, StandIns(polled_reply(episode.notebook)))

    def episode(
        self,
        problem: Problem,
        epoch: int = 1,
        wrap: Wrapper | None = None,
        tools: Mapping[str, int] | None = None,
    ) -> tuple[Episode, Briefing]:
        """A new episode and what its learner is told, for a driver with an outside of its own and `tools`."""
        settings, equation = self.settings, problem.equation
        self._memory.check_unseen(equation)  # some runs draw their problems as they go
        guide, rehearsal = self._prepared(problem, wrap)
        replay = (
            None if self._records is None else replayed_points(equation, self._records[problem.id], epoch)
        )
        episode = self._episode(equation, guide, f"{settings.seed} {problem.id} {epoch}", replay, tools)
        facts = [
            *facts_about(equation, episode.notebook, settings.context, settings.distractors, settings.noise)
        ]
        if rehearsal.count(Verdict) and (rehearsal.allows_guessing or settings.verdicts is not None):
            facts.append(episode.notebook.prompt("verdicts", verdicts=rehearsal.max_verdicts))
        return episode, Briefing(
            rehearsal, self._examples_for(equation), facts, equation.enforce_ranges or bool(equation.choices)
        )

    def warn_of_faults(self, wrap: Wrapper | None = None) -> None:
        """Logs a warning if the guide is impure, has a debrief that fails, or ignores the memory given."""
        guide, rehearsal = self._prepared(self.problems[0], wrap)
        if self._rehearse(guide, self.problems[0]) != rehearsal:
            logger.warning(
                "The guide %s carries state between episodes, or is random. It is rehearsed before the "
                "run, so the rehearsal's words can reach real prompts. Run: inquiry check %s",
                self.name,
                " ".join(self.settings.plugin) or self.name,
            )
        if rehearsal.debrief_problem:
            logger.warning("The debrief of the guide %s fails. %s", self.name, rehearsal.debrief_problem)
        if self._memory.lessons:
            episode = self._episode(stand_in_for(self.problems[0].equation), guide, "", None)
            if rehearse(replace(episode, memory=())) == rehearse(episode):
                logger.warning(
                    "memory changes nothing in a rehearsal of the guide %s. Does it read notebook.memory?",
                    self.name,
                )

    def random_problem(self, key: int) -> Problem:
        """One of `problems`, picked by `key`, or a fresh one of its level if no `count` is given."""
        settings, problem = self.settings, self.problems[key % len(self.problems)]
        level = problem.equation.level
        if settings.count or not level or self._records or self._levelled is None:
            return problem
        fresh = next(self._levelled.at_level(level, key, settings.split))
        return problem_for(fresh, seed=key, distractors=settings.distractors, digits=settings.digits)

    def one_of_each_size(self) -> list[Problem]:
        firsts: dict[str, Problem] = {}
        for problem in self.problems:
            firsts.setdefault(problem.size, problem)
        return list(firsts.values())

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that could change a result. It stays the same when a file is only moved."""
        chat = self.rehearsal(self.problems[0])
        rehearsal, wording = chat.briefing.rehearsal, chat.wording
        content = [
            TASK_VERSION,
            self.name,
            self._guide_owner.source_sha256,
            {name: value for name, value in self.settings.changed().items() if name not in _PATHS},
            [problem.equation.to_json() for problem in self.problems],
            [chat.messages[0].content, *map(wording.request, rehearsal.asks), wording.steps(rehearsal.steps)],
            self._prompts,
            self._memory.lessons,
            [repr(example.steps) for example in self._examples if self.settings.shots],
            self._records
            and [[r.to_json()["steps"] for r in self._records[one.id]] for one in self.problems],
        ]
        return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:16]

    @property
    def provenance(self) -> dict[str, Any]:
        """What made the run, for the log."""
        played = {problem.size: self._played_through(problem) for problem in self.one_of_each_size()}
        verifies = any(rehearsal.count(Verdict) for rehearsal in self._rehearsals())
        return {
            "release": release(),
            "guide": self.name,
            "guide_summary": self._guide_summary,
            "guide_from": asdict(self._guide_owner),
            "equations_from": asdict(self._set_owner),
            "skipped_rows": self._skipped_rows,
            "settings": self.settings.model_dump(),
            "replay": self.settings.replay,
            "verifier": (self.settings.verifier or "truth") if verifies else "none",
            "observations": {size: rehearsal.count(Observation) for size, rehearsal in played.items()},
            "verdicts": {size: rehearsal.count(Verdict) for size, rehearsal in played.items()},
            "told_the_form": self._tells_the_form(),
            "roles": sorted(self.roles),
            "fingerprint": self.fingerprint,
        }

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out what was rehearsed for a wrapper, which is often a local function that cannot pickle."""
        return vars(self) | {"_rehearsed": {key: one for key, one in self._rehearsed.items() if not key[1]}}

    def _started(self, episode: Episode, briefing: Briefing, outside: Outside) -> Conversation:
        settings = self.settings
        chat = Conversation(episode, briefing, settings.protocol, settings.history == "verbatim", outside)
        run_now(chat.start())
        return chat

    def _tells_the_form(self) -> bool:
        """Whether the opening or any request says which operators and numbers the equation may hold."""
        chat = self.rehearsal(self.problems[0])
        said = [chat.messages[0].content, *map(chat.wording.request, chat.briefing.rehearsal.asks)]
        return bool(self._operators) and any(self._operators in text for text in said)

    def _load_guide(self, guide: str | Callable[..., Iterator[Move]], catalogue: Catalogue) -> None:
        options, names = self.settings.options, self._argument_names
        self._guide: Guide
        if callable(guide):
            self.name, entry = getattr(guide, "__name__", "guide"), unregistered(guide)
            self._guide = with_options(self.name, guide, options, names)
        else:
            self.name, entry = str(guide), catalogue.guide(str(guide))
            files = [str(Path(file).expanduser().resolve()) for file in self.settings.plugin]
            self._guide = NamedGuide(self.name, files, entry.value, options, names)
        self._guide_owner, self._guide_summary = entry.owner, entry.description

    def _load_problems(self, catalogue: Catalogue) -> None:
        settings = self.settings
        self._skipped_rows: list[str] = []
        entry = catalogue.equation_set(
            settings.equations, self._skipped_rows if settings.skip_bad_rows else None
        )
        self._set_owner, self._operators = entry.owner, entry.value.operators
        # Only a set with levels is drawn from again, and a plugin's set might not pickle.
        self._levelled = entry.value if isinstance(entry.value, LevelledSet) else None
        self.problems = problems_from(
            entry.value,
            variables=settings.variables,
            levels=settings.levels,
            count=settings.count,
            split=settings.split,
            seed=settings.seed,
            abstract=settings.naming == "abstract",
            distractors=settings.distractors,
            enforce_ranges=settings.enforce_ranges,
            digits=settings.digits,
        )
        for row in self._skipped_rows:
            logger.warning("Skipped %s", row)
        if self._records is not None:
            self.problems = replayable(self.problems, self._records)
        if settings.context and not any(problem.equation.descriptions for problem in self.problems):
            raise InquiryError(
                f"context=true needs descriptions of the variables, and {settings.equations} has none."
            )

    def _load_prompts(self) -> None:
        settings = self.settings
        self._prompts, own_examples = read_prompts(settings.prompts) if settings.prompts else ({}, [])
        if not own_examples and settings.shots not in (0, 1, 3):
            raise InquiryError(f"shots must be 0, 1 or 3, not {settings.shots}.")
        self._examples = own_examples or shuffled(built_in_examples(), "examples", settings.seed)

    def _examples_for(self, equation: World) -> list[Example]:
        shots = self.settings.shots
        usable = [example for example in self._examples if shots and not example.gives_away(equation)]
        if len(usable) < shots:
            raise InquiryError(
                f"shots is {shots}, but only {len(usable)} examples differ from {equation.name}."
            )
        return usable[:shots]

    def _episode(
        self,
        equation: World,
        guide: Guide,
        seed: str,
        replay: Sequence[Point] | None,
        tools: Mapping[str, int] | None = None,
    ) -> Episode:
        settings = self.settings
        return Episode(
            equation,
            guide,
            schedule=settings.schedule,
            budget=settings.budget,
            verifier=settings.verifier or "truth",
            verdicts=settings.verdicts,
            calculator=settings.calculator,
            tools={**({PYTHON: settings.python_calls} if settings.python else {}), **(tools or {})},
            noise=settings.noise,
            seed=seed,
            prompts=self._prompts,
            operators=self._operators,
            replay=replay,
            memory=self._memory.lessons,
        )

    def _prepared(self, problem: Problem, wrap: Wrapper | None) -> tuple[Guide, Rehearsal]:
        """The guide to play, and what a rehearsal showed of it."""
        key = (problem.size, wrap)
        if key not in self._rehearsed:
            guide = wrap(self._guide) if wrap else self._guide
            rehearsal = self._rehearse(guide, problem)
            if self.settings.verifier in ("truth", "data") and not rehearsal.count(Verdict):
                guide = partial(with_verdicts, guide)
                rehearsal = self._rehearse(guide, problem)
            self._rehearsed[key] = guide, rehearsal
        return self._rehearsed[key]

    def _rehearsals(self) -> list[Rehearsal]:
        return [self._prepared(problem, None)[1] for problem in self.one_of_each_size()]

    def _rehearse(self, guide: Guide, problem: Problem, is_right: bool = False) -> Rehearsal:
        """Rehearses the guide on a stand-in for the equation, with the same variables."""
        stand_in = stand_in_for(problem.equation)
        point = simple_point(stand_in)
        try:
            episode = self._episode(stand_in, guide, "", None if self._records is None else [point] * 3)
            return rehearse(episode, stand_in.text if is_right else None)
        except GuideError as error:
            raise GuideError(f"Guide {self.name!r} from {self._guide_owner}: {error}") from error

    def _roles_consulted(self) -> set[str]:
        """Finds the roles. A guide may consult only after a right hypothesis, so that is rehearsed too."""
        problem = self.problems[0]
        when_right = self._rehearse(self._prepared(problem, None)[0], problem, is_right=True)
        return when_right.roles.union(*(rehearsal.roles for rehearsal in self._rehearsals()))

    def _played_through(self, problem: Problem) -> Rehearsal:
        """A whole episode of this size. A replay has a length of its own, so it is rehearsed as it is."""
        if self._records is None:
            return self._prepared(problem, None)[1]
        return rehearse(self.episode(problem)[0])


def _check_together(settings: Settings, records: object, remembered: object) -> None:
    if settings.memory and remembered is None:
        raise InquiryError("Lab reads no logs. In place of memory, give it the episodes as `remembered`.")
    if settings.replay and records is None:
        raise InquiryError("Lab reads no logs. In place of replay, give it the episodes as `records`.")
    if settings.history == "verbatim" and settings.protocol == "single_prompt":
        raise InquiryError("history=verbatim needs a chat, and protocol=single_prompt is one message.")
    if not settings.python and (needless := settings.changed().keys() & {"python_calls", "sandbox"}):
        raise InquiryError(f"{needless.pop()} applies only with python=true.")
