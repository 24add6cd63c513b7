"""Leave out of a replay the cells that its checks do not seem to need.

Of `a = 1`, `plot(a)` and `b = a + 1`, a check that reads `b` needs the first and the last.
"""

import ast
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from pengrade.grading.homework import Homework
from pengrade.grading.replay import Check, Run, Step
from pengrade.grading.replays.unseen import unseen_in
from pengrade.notebooks.cases import python_of
from pengrade.notebooks.modules import words_used
from pengrade.notebooks.names import Names, through_calls
from pengrade.notebooks.python import parse_cell
from pengrade.records import Definition

T = TypeVar("T")


def needed(
    items: Sequence[T], names_of: Callable[[T], Names], wanted: Callable[[T], bool]
) -> list[T]:
    """The wanted items, and those before them that set what they read, in order."""
    names = through_calls([names_of(item) for item in items])
    mutators = {function for each in names for function in each.mutators}
    changes = [each.touches if each.calls & mutators else each.changes for each in names]
    setters: dict[str, list[int]] = {}
    for number, changed in enumerate(changes):
        for name in changed:
            setters.setdefault(name, []).append(number)
    kept = {number for number, item in enumerate(items) if wanted(item)}
    while True:
        live: set[str] = set()
        everything = draws = False
        for number, each in reversed([*enumerate(names)]):
            bears = (draws and each.draws) or not live.isdisjoint(changes[number])
            if everything or bears or number in kept:
                kept.add(number)
                live -= each.replaces
                live |= each.reads
                draws |= each.draws
                everything |= each.opaque and "*" not in each.binds
        # A function reads globals when it is called, which may be after later cells have set them.
        known, functions = len(kept), [*kept]
        while functions:
            for name in names[functions.pop()].reads_later:
                found = set(setters.pop(name, ())) - kept
                kept |= found
                functions += found
        if len(kept) == known:
            return [items[number] for number in sorted(kept)]


def prune(homework: Homework, steps: Sequence[Step], keep_students: bool = False) -> list[Step]:
    """Keep the checks and what they need. To find errors, also all that the student wrote."""
    return [steps[position] for position in _pruned(homework, steps, keep_students)]


def positions_for(homework: Homework, steps: Sequence[Step], checks: Collection[int]) -> list[int]:
    """Of the checks at these positions and what they need, with no other check."""
    some = [n for n, step in enumerate(steps) if isinstance(step, Run) or n in checks]
    return [some[n] for n in _pruned(homework, [steps[n] for n in some], keep_students=False)]


def _pruned(homework: Homework, steps: Sequence[Step], keep_students: bool) -> list[int]:
    last_check = max((n for n, step in enumerate(steps) if isinstance(step, Check)), default=-1)
    checked = {step.question for step in steps if isinstance(step, Check)}

    def wanted(position: int, run: Run) -> bool:
        if keep_students and run.author == "student":
            return True
        names, own = names_in_run(run), run.question in checked and run.author != "stand-in"
        return position < last_check and (own or names.opaque or names.uses_files)

    return _keeping(homework, steps, wanted)


def names_in_run(run: Run) -> Names:
    names, pins = parse_cell(run.source).names, dict(run.pins)
    if not pins:
        return names
    return replace(names, reads=names.reads | {*pins.values()}, replaces=names.replaces - {*pins})


def runs_in(steps: Iterable[Step]) -> list[Run]:
    return [step for step in steps if isinstance(step, Run)]


def exchanged_in(steps: Iterable[Step]) -> list[Definition]:
    return [run.definition for run in runs_in(steps) if run.definition and run.is_exchanged]


def slice_for(homework: Homework, steps: Sequence[Step], position: int) -> list[Run]:
    """The code that bears on one step. Where it is the same, so should the step's outcome be."""
    step, earlier = steps[position], runs_in(steps[:position])
    if isinstance(step, Check):
        return runs_in(prune(homework, [*earlier, step]))
    return needed([*earlier, step], names_in_run, lambda r: r is step or bool(r.definition))


def sources_of(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(run.text for run in runs_in(steps) if run.text)


def feeding(
    steps: Sequence[Step],
    names: Iterable[str],
    names_of: Callable[[Run, Names], Names] = lambda _run, names: names,
) -> set[tuple[int, int]]:
    """The statements that these names come from, as (step, statement number)."""
    statements = {
        (position, number): names_of(step, statement.names)
        for position, step in enumerate(steps)
        if isinstance(step, Run)
        for number, statement in enumerate(parse_cell(step.source).statements)
    }
    end = (len(steps), 0)
    statements[end] = Names(reads=set(names))
    return set(needed(list(statements), statements.__getitem__, end.__eq__)) - {end}


def without_figures(homework: Homework, steps: Sequence[Step]) -> list[Step]:
    """Leave out only the supplied cells that do nothing but draw, and that nothing reads."""
    kept = _keeping(
        homework, steps, lambda _, run: run.author != "handout" or not _only_draws(homework, run)
    )
    return [steps[position] for position in kept]


def _keeping(
    homework: Homework, steps: Sequence[Step], wanted: Callable[[int, Run], bool]
) -> list[int]:
    """The positions of the checks, of the runs that are wanted, and of what all those need."""

    def names_at(position: int) -> Names:
        step = steps[position]
        if isinstance(step, Check):
            return Names(reads=set(homework.questions[step.question].tested))
        return names_in_run(step)

    def is_kept(position: int) -> bool:
        step = steps[position]
        return isinstance(step, Check) or (not step.definition and wanted(position, step))

    kept = needed(range(len(steps)), names_at, is_kept)
    # Nothing reads a cell that is only being timed.
    if timed := unseen_in(homework).being_timed(steps, kept).difference(kept):
        kept = needed(range(len(steps)), names_at, lambda at: at in timed or is_kept(at))
    if not homework.release.answer_files:
        return kept
    return sorted({*kept, *definitions_for(homework, steps, kept)})


def definitions_for(homework: Homework, steps: Sequence[Step], kept: Iterable[int]) -> set[int]:
    """The positions of the answer files' definitions that may bear on the steps at these.

    They are followed by their spelling, since nothing shows whose method `model.fit` is.
    """
    words: set[str] = set()
    for step in (steps[position] for position in kept):
        if isinstance(step, Check):
            cases = homework.questions[step.question].cases
            words.update(*(words_used(text) for case in cases for text in python_of(case)))
            # A library may call what nothing names.
            words.update(p.name for p in homework.parts if step.question in p.needed_by)
        else:
            words |= words_used(step.source)
    waiting = {
        position: step.definition
        for position, step in enumerate(steps)
        if isinstance(step, Run) and step.definition
    }
    # What was put back, and what runs as the file loads, may matter to anything.
    found = {n for n, each in waiting.items() if " " in each.name or _is_put_back(steps[n])}
    while reached := [n for n, each in waiting.items() if _is_named_in(words, each)]:
        found.update(reached)
        words.update(*(words_used(waiting.pop(position).text) for position in reached))
    return found


def _is_put_back(step: Step) -> bool:
    return isinstance(step, Run) and step.author == "handout" and step.is_exchanged


def _is_named_in(words: set[str], definition: Definition) -> bool:
    owner, _, own = definition.name.rpartition(".")
    if " " in own:
        return not words.isdisjoint(parse_cell(definition.text).names.changes)
    is_special = own.startswith("__") and owner in words
    return is_special or not words.isdisjoint([definition.name, *own.split(",")])


def _only_draws(homework: Homework, run: Run) -> bool:
    code = parse_cell(run.source)
    figures: set[str] = set()
    nodes: list[ast.AST] = []
    for statement in code.statements:
        nodes += statement.nodes
        match statement.node:
            case ast.Assign(value=ast.Call()):
                figures |= statement.names.binds
            case ast.Expr():
                continue
            case _:
                return False
    called = {
        ast.unparse(node.func).partition(".")[0] for node in nodes if isinstance(node, ast.Call)
    }
    return code.names.mutates <= figures and called <= homework.plotting | figures | {"print"}
