"""Tables of what was run, which episodes have no score, and which failed at a limit."""

from collections import Counter
from collections.abc import Sequence

from inquiry_eval.errors import counted
from inquiry_eval.report.data.identity import UNSET, listed
from inquiry_eval.report.data.names import shortened
from inquiry_eval.report.data.results import Condition, Results
from inquiry_eval.report.render.tables import table_of
from inquiry_eval.report.sections.section import Section, line
from inquiry_eval.report.stats.caveats import figure_without_limits, limits_in_words, open_range
from inquiry_eval.report.stats.comparison import caps_in_words
from inquiry_eval.report.text import one_line, title_of

_MOST_CAUSES = 3


def summary(results: Results) -> str:
    conditions, profiles = results.conditions, results.profiles
    of_skills = f"{counted(len(profiles.cautions), 'skill profile')}." if profiles else ""
    if not conditions:
        return of_skills
    counts = sum((Counter(one.counts) for one in conditions), Counter[str]())
    words = ["scored", "errored", "unfinished", *(["excluded"] if counts["excluded"] else [])]
    parts = ", ".join(f"{counts[word]:,} {word}" for word in words)
    logs = counted(sum(len(one.logs) for one in conditions), "log")
    return f"{counted(counts.total(), 'episode')} in {logs}: {parts}. {of_skills}".strip()


def missing_episodes(conditions: Sequence[Condition]) -> Section | None:
    data, shown = [], []
    for one in conditions:
        if one.unscored:
            causes = _causes(one)
            wrong, right = open_range(one) or ("", "")
            words = {"if_all_wrong": wrong, "if_all_right": right, "errors": "; ".join(causes)}
            data.append(one.name.columns | one.counts | words)
            cells = {title_of(word): f"{count:,}" if count else "" for word, count in one.counts.items()}
            shown.append(line(one, cells | {title_of(name): text for name, text in words.items()}))
    if not data:
        return None
    return Section(
        "Episodes with no score",
        "These episodes met an error, such as an outage or a content filter, were not finished, or were "
        "excluded in the log. They are left out of every figure, and are not counted as wrong. The table "
        "gives the range that they leave open.",
        table_of(data, shown, prose=["If all wrong", "If all right", "Errors"]),
    )


def limited_episodes(conditions: Sequence[Condition]) -> Section | None:
    data, shown = [], []
    for one in conditions:
        if one.limits:
            counts = {"scored": len(one.scored), "limited": one.limits.total()}
            words = {"limits": limits_in_words(one), "if_all_solved": figure_without_limits(one)}
            data.append(one.name.columns | counts | words)
            shown.append(line(one, {title_of(name): str(value) for name, value in (counts | words).items()}))
    if not data:
        return None
    return Section(
        "Episodes that failed at a limit",
        "These episodes ran out of context, tokens, time or calls, and count as wrong. So the run's figure "
        "measures its limits as well as inquiry. The last column is the most that higher limits could give.",
        table_of(data, shown, prose=["Limits", "If all solved"]),
    )


def runs(conditions: Sequence[Condition]) -> Section | None:
    if not conditions:
        return None
    data, shown = [], []
    for one in conditions:
        identity = one.identity
        counts = {"logs": len(one.logs), "equations": len(one.equations), "scored": one.counts["scored"]}
        facts = {
            "most_observations": caps_in_words(one.budget) if one.budget else "",
            "most_verdicts": caps_in_words(one.verdicts) if any(one.verdicts.values()) else "",
            "verifier": one.verifier,
            "decoding": _decoding(one),
            "task_version": identity.version,
            "fingerprint": identity.fingerprint,
        }
        sources = {
            "model_id": shortened(identity.model_id),
            "locations": " ".join(log.name for log in one.logs),
        }
        data.append(one.name.columns | counts | one.counts | facts | sources)
        shown.append(line(one, {title_of(name): one_line(value) for name, value in (counts | facts).items()}))
    titles = list(shown[0].cells)
    return Section(
        "Runs",
        "Logs share a row only if every setting agrees. Their episodes then count as further attempts at the "
        "same equations. Settings are named where they differ from the defaults, or between runs. Decoding "
        "is what reached the server or, where a log does not say, what was asked for. The fingerprint is a "
        "hash of the prompts, equations and guide.",
        table_of(data, shown, prose=titles[3:], optional=titles[:-1]),
    )


def _decoding(condition: Condition) -> str:
    shown = {name: shortened(value) for name, value in condition.identity.decoding.items()}
    sent = condition.sent
    if sent.get("temperature") == UNSET:
        shown["temperature"] = "none sent, so the server's default"
    elif "temperature" in shown and "temperature" not in sent:
        shown["temperature"] += " (asked for)"
    if "max_tokens" not in shown and sent.get("max_tokens", UNSET) != UNSET:
        shown["max_tokens"] = f"{sent['max_tokens']} (set by Inspect)"
    return listed(shown) or "not known"


def _causes(condition: Condition) -> list[str]:
    commonest = condition.errors.most_common(_MOST_CAUSES)
    causes = [f"{count:,} × {cause}" for cause, count in commonest]
    if others := condition.errors.total() - sum(count for _, count in commonest):
        causes.append(f"{others:,} with other messages")
    return causes
