import pytest

from inquiry_eval import InquiryError, Lab
from inquiry_eval.analysis.staircase import Staircase
from inquiry_eval.datasets.ladder.grammar import TOP_LEVEL
from inquiry_eval.lab.adaptive import AdaptiveLab

SMALL = {"batch": 3, "top_level": 3}


def test_it_can_climb_the_whole_ladder():
    assert Staircase().top_level == TOP_LEVEL


def test_its_problems_are_those_of_a_fixed_run():
    shared = {"equations": "ladder_functions", "seed": 5, "split": "train", "distractors": 1, "digits": 5}
    lab = AdaptiveLab("il", **SMALL, **shared)
    fixed = Lab("il", levels=2, count=3, **shared).problems
    assert [lab.problem_at(2, index) for index in (2, 1, 0)] == fixed[::-1]


def test_no_later_batch_is_chosen_until_the_first_is_scored():
    lab = AdaptiveLab("il", **SMALL)
    first = lab.next_problems({})
    assert lab.next_problems({problem.id: 1 for problem in first[1:]}) == first[:1]
    second = lab.next_problems({problem.id: 1 for problem in first})
    assert len({problem.id for problem in first + second}) == 6


def test_the_fingerprint_covers_the_rule_and_not_what_has_been_drawn():
    lab = AdaptiveLab("il", **SMALL)
    lab.problem_at(4)
    assert lab.fingerprint == AdaptiveLab("il", **SMALL, precision="0.25").fingerprint
    changes = [{"precision": 0.3}, {"max_episodes": 50}, {"seed": 1}, {"noise": 0.01}, {}]
    assert len({AdaptiveLab("il", **SMALL, **change).fingerprint for change in changes}) == len(changes)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"equations": "core"}, "ladder_functions or regimes, not core"),
        ({"levels": 3}, "levels does not apply"),
        ({"count": 30}, "count does not apply"),
        ({"context": True}, "needs descriptions"),
        ({"precision": 25}, "precision cannot be 25"),
        ({"precision": "nan"}, "precision cannot be"),
        ({"batch": True}, "batch cannot be True"),
        ({"max_episodes": 0}, "max_episodes cannot be 0"),
        ({"top_level": TOP_LEVEL + 1}, "top_level cannot be"),
        ({"episodes": 5}, "Unknown argument 'episodes'. Did you mean 'max_episodes'"),
    ],
    ids=str,
)
def test_a_bad_argument_is_refused(arguments, cause):
    with pytest.raises(InquiryError, match=cause):
        AdaptiveLab("il", **arguments)


def test_a_weak_learner_meets_no_equation_twice():
    lab, solved, keys = AdaptiveLab("il", split="test", top_level=3), {}, []
    while batch := lab.next_problems(solved):
        solved |= {problem.id: problem.key == "B = A**3" for problem in batch}
        keys += [problem.key for problem in batch]
    assert 16 <= len(set(keys)) == len(keys) <= 32
