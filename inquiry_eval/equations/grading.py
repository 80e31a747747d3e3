"""Grades an answer against the true equation."""

from collections.abc import Sequence
from enum import StrEnum

from inquiry_eval.equations.answers.coverage import check_cases
from inquiry_eval.equations.answers.reading import read_answer
from inquiry_eval.equations.equivalence.deciding import equivalent
from inquiry_eval.errors import InquiryError, Unreadable, excerpt


class Grade(StrEnum):
    """How an answer compares with the truth. Each member is equal to its name in lower case."""

    CORRECT = "correct"
    INCORRECT = "incorrect"
    UNREADABLE = "unreadable"


def grade(answer: str, truth: str, inputs: Sequence[str], output: str) -> Grade:
    """Whether `answer` is the equation `truth`. Either may be written with or without `output =`.

    An unreadable `truth` is the caller's mistake, so it raises `InquiryError`.
    """
    try:
        expression = read_answer(truth, inputs, output)
    except Unreadable as problem:
        raise InquiryError(f"The true equation {excerpt(truth)!r} cannot be read: {problem}.") from None
    try:
        formula = read_answer(answer, inputs, output)
        check_cases(formula, {}, {})
    except Unreadable:
        return Grade.UNREADABLE
    return Grade.CORRECT if equivalent(formula, expression) else Grade.INCORRECT
