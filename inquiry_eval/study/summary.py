"""What a study prints when it ends."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from inquiry_eval.study.cells import Cell
from inquiry_eval.study.display import counted, plain
from inquiry_eval.study.runner import Result


def new_table(names: Iterable[str], numbers: Iterable[str]) -> Table:
    columns = [Column(name, overflow="fold") for name in names]
    columns += [Column(name, justify="right", no_wrap=True) for name in numbers]
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def settings_that_vary(cells: Sequence[Cell]) -> tuple[list[str], str]:
    """For each cell, the settings that tell it from the others; and the settings common to all."""
    terms = [cell.variant.terms for cell in cells]
    common = [term for term in terms[0] if all(term in others for others in terms)]
    return [" ".join(term for term in own if term not in common) for own in terms], " ".join(common)


def print_summary(console: Console, results: Sequence[Result]) -> None:
    settings, common = settings_that_vary([result.cell for result in results])
    table = new_table(["Model", "Guide", "Settings" * any(settings)], ["Episodes", "Accuracy", ""])
    for result, own in zip(results, settings, strict=True):
        cell, tally = result.cell, result.tally
        table.add_row(
            *map(plain, (cell.model.label, cell.variant.guide, own)),
            f"{tally.finished:,}/{cell.episodes:,}",
            f"{tally.correct / tally.finished:.1%}" if tally.finished else "-",
            "[red]failed" if result.error else "" if tally.is_complete else "[yellow]unfinished",
        )
    console.print(table)
    if common:
        console.print(plain(f"In every cell: {common}"), soft_wrap=True)
    _print_by_message(
        console, "Warning for", [(one, said) for one in results for said in one.warnings], "yellow"
    )
    _print_by_message(console, "Failed:", [(one, one.error) for one in results if one.error], "red")


def _print_by_message(console: Console, lead: str, messages: list[tuple[Result, str]], style: str) -> None:
    names: dict[str, list[str]] = {}
    for result, message in messages:
        names.setdefault(message, []).append(result.cell.name)
    for message, cells in names.items():
        console.print(plain(f"{lead} {counted(len(cells), 'cell')}. {message}", style), soft_wrap=True)
        for name in cells:
            console.print(plain(f"  {name}"), soft_wrap=True)
