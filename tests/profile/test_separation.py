"""The profile tells the four skills apart, and nothing but the skill gives an answer away."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from inquiry_eval.learners.players import learner
from inquiry_eval.profile.explore import share_of_best
from inquiry_eval.profile.figures import figures_of, interval
from inquiry_eval.profile.items import SKILLS
from inquiry_eval.profile.players import GUESSER, IDEAL, NOVICE, SYSTEMATIC
from inquiry_eval.profile.probe import Probe
from inquiry_eval.profile.suite import items_of
from inquiry_eval.profile.wording import question_in

# Each fails at one skill in a way that real learners do, and is otherwise ideal.
DEFECTS = {
    "explore": SYSTEMATIC.explore,  # changes one input at a time, wherever the boundaries are
    "infer": lambda question: IDEAL.infer(question).replace("-", "+").replace("/", "*"),
    "check": NOVICE.check,  # looks only at the last observation
    "stop": lambda question: IDEAL.check(question),  # is sure as soon as its hypothesis fits
}


def profile_of(reply, count=24):
    scored = []
    for name, item in items_of(SKILLS, count).items():
        probe = Probe(item, "text")
        probe.reply(reply(probe.messages).content)
        assert probe.record.end == "finished"
        about = {"item": name, "skill": item.question.skill, "difficulty": item.difficulty}
        scored.append((probe.record.score, about | {"chance": item.chance}))
    return {one.skill: one for one in figures_of(scored) if one.difficulty == "all"}


@pytest.mark.parametrize("skill", SKILLS)
def test_one_defect_lowers_one_skill(skill):
    player = replace(IDEAL, **{skill: DEFECTS[skill]})
    found = profile_of(lambda messages: player.reply(question_in(messages[0].content), with_tools=False))
    assert found.pop(skill).score < 0.7
    assert [one.score for one in found.values()] == [1, 1, 1]


def test_the_ideal_learner_is_at_the_top_and_the_guesser_at_chance():
    assert {one.score for one in profile_of(lambda seen: learner("ideal").reply(seen, False)).values()} == {1}
    for one in profile_of(lambda seen: learner("guesser").reply(seen, False)).values():
        assert one.low < one.chance < one.high


def cues(question):
    """What can be seen without working out the formula: its looks, and each column's and row's."""
    text = "".join(question.formulas)
    values = np.array([row.values for row in question.rows], float)
    outputs = np.array([float(row.result) for row in question.rows])
    sizes = np.log1p(abs(outputs))
    odd_one_out = abs(sizes - np.median(sizes))
    by_row = [
        sizes,
        outputs < 0,
        outputs % 1 > 0,
        outputs % 2,
        outputs % 3 == 0,
        outputs % 5 == 0,
        odd_one_out,
    ]
    by_row += [(values == abs(outputs)[:, None]).any(1), values.sum(1), (values == 1).sum(1)]
    by_row += [np.array([len(set(row)) for row in values]), sizes - np.log(values.max(1))]
    by_row += [(outputs[:, None] % values == 0).sum(1), np.sqrt(abs(outputs)) % 1 == 0, outputs % 10]
    by_row += [outputs % 4 == 0, outputs % 7 == 0, abs(outputs) / values.sum(1)]
    return [
        *(
            len(text),
            len(outputs),
            values.shape[1],
            len(set(outputs)),
            *map(text.count, ("+", "-", "*", "/", "= -")),
        ),
        *(text.rfind(name) for name in "ABC"),
        *((values[:, column] == values[0, column]).all() for column in (0, 1, -1)),
        *((values[:, column] == values[:, column - 1]).all() for column in (0, 1, -1)),
        odd_one_out.argmax(),
        *(np.std(values[0] - values[1]), np.std(values[0] / values[1]), np.sum(values[0] > values[1])),
        *(summary(one * 1.0) for one in by_row for summary in (np.min, np.max, np.mean)),
        *(one[place] for one in by_row for place in (0, -1)),
    ]


def held_out_accuracy(features, keys):
    """Boosts rules such as `this cue is above that value` on the first half, and tests on the second."""
    features, signs, half = np.array(features, float), np.where(keys, 1.0, -1.0), len(keys) // 2
    cuts = np.quantile(features[:half], np.linspace(0.05, 0.95, 10), axis=0)
    rules = np.where(features[:, None] > cuts, 1.0, -1.0).reshape(len(keys), -1)
    votes = np.zeros(len(keys))
    for _ in range(40):
        gains = (signs - votes)[:half] @ rules[:half] / half
        best = abs(gains).argmax()
        votes += gains[best] * rules[:, best]
    return np.mean((votes > 0)[half:] == keys[half:])


def sizes(quick, thorough):
    return pytest.mark.parametrize("count", [quick, pytest.param(thorough, marks=pytest.mark.slow)])


@sizes(160, 2400)
@pytest.mark.parametrize("skill", ["check", "stop"])
def test_a_learner_fitted_to_surface_cues_is_at_chance_on_yes_or_no(skill, count):
    items = list(items_of([skill], count).values())
    features, keys = [cues(item.question) for item in items], np.array([item.key for item in items])
    found = held_out_accuracy(features, keys)
    print(f"{skill}: {found:.3f}")
    assert found < 0.5 + 2.6 * 0.5 / np.sqrt(count / 2)
    # The same learner does find a cue if there is one: here, a first output far too large in each `no`.
    spoiled = [
        replace(
            one, rows=(replace(one.rows[0], result=one.rows[0].result * (1 if key else 1000)), *one.rows[1:])
        )
        for one, key in zip((item.question for item in items), keys, strict=True)
    ]
    assert held_out_accuracy([*map(cues, spoiled)], keys) > 0.8


@sizes(160, 2400)
def test_the_experiments_alone_do_not_give_the_equation_away(count):
    items, found = list(items_of(["infer"], count).values()), []
    for item in items[count // 2 :]:
        alike = [one for one in items[: count // 2] if one.question.inputs == item.question.inputs]
        distances = [abs(inputs_of(one) - inputs_of(item)).sum() for one in alike]
        found.append(alike[np.argmin(distances)].key == item.key)
    chance = np.mean([item.chance for item in items])
    print(f"infer: {np.mean(found):.3f}, chance {chance:.3f}")
    assert sum(found) <= binom.ppf(0.995, len(found), chance)


def inputs_of(item):
    return np.array([row.values for row in item.question.rows])


@sizes(24, 400)
def test_no_point_that_ignores_the_laws_beats_chance(count):
    items = list(items_of(["explore"], count).values())
    fixed = [(a, b, c) for a in (10, 50, 90) for b in (11, 48, 89) for c in (12, 53, 88)]

    def shares(item):
        seen = inputs_of(item)
        blind = [seen.mean(0), np.median(seen, 0), seen[:2].mean(0), seen[-2:].mean(0), 101 - seen[-1]]
        return [share_of_best(item.question, tuple(map(int, one)), item.key) for one in (*fixed, *blind)]

    fitted, held_out = np.split(np.array([*map(shares, items)]), 2)
    found, chance = (
        held_out[:, fitted.mean(0).argmax()],
        np.mean([item.chance for item in items[count // 2 :]]),
    )
    print(f"explore: {found.mean():.3f}, chance {chance:.3f}")
    assert interval(found.mean(), len(found))[0] < chance


def test_the_chance_level_of_explore_is_what_random_points_score():
    (item,) = items_of(["explore"], 1).values()
    questions = (replace(item.question, formulas=(str(number),)) for number in range(1500))
    shares = [share_of_best(item.question, GUESSER.explore(one), item.key) for one in questions]
    assert max(shares) == 1 and np.mean(shares) == pytest.approx(item.chance, abs=0.025)


@pytest.mark.parametrize("items", [8, 20, 100])
def test_the_interval_covers_the_true_score(items):
    """Learners of every strength, whose easy and hard scores differ by up to 0.4, on three kinds of score."""
    random, runs, coverage = np.random.default_rng(0), 400, []
    for truth in np.arange(0.05, 1, 0.05):
        gap = min(0.2, truth / 2, (1 - truth) / 2)
        chances = np.tile([truth + gap, truth - gap], items // 2)
        for scores in (
            random.binomial(1, truth, (runs, items)),
            random.binomial(1, chances, (runs, items)),
            random.beta(chances, 1 - chances, (runs, items)),
        ):
            ends = np.array([interval(mean, items) for mean in scores.mean(1).tolist()])
            coverage.append(np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1])))
    by_kind = np.reshape(coverage, (-1, 3))
    print(f"{items} items: mean {by_kind.mean(0).round(3)}, least {by_kind.min(0).round(3)}")
    assert by_kind.mean(0).min() > 0.94 and by_kind.min() > 0.89 and by_kind[:, 0].mean() < 0.97
