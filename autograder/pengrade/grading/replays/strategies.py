"""The ways to win back a question's lost points. `STRATEGIES`, at the end, gives their order.

Each strategy turns a `Situation` into plans: none if it has nothing to offer there. The search
runs them in turn, and stops at the first that earns every point.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

from msgspec import structs

from pengrade.grading.homework import HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.grading.replay import Check, Run, Step
from pengrade.grading.replays.handout_order import Choices, Restorer
from pengrade.grading.replays.notebook_order import as_written, checked_at_end, past_failures
from pengrade.grading.replays.slicing import prune, runs_in, slice_for, sources_of
from pengrade.grading.replays.trials import Trial
from pengrade.notebooks.python import modules_imported_by, parse_cell

_AT_END = "Your answer was only complete further down, so it was checked after the last cell."


@dataclass(frozen=True)
class Plan:
    # For `pengrade explain`.
    title: str
    steps: list[Step]
    choices: Choices
    in_handout_order: bool = False
    # What the student is told, beyond what the steps show.
    note: str = ""
    skip_nothing: bool = False
    mends_modules: bool = False
    # Worth running only if the code that seems to bear on the question is new.
    trusts_slice: bool = False


@dataclass
class Notebook:
    """One submission, and what its replays have shown so far."""

    layout: Layout
    checks: Mapping[str, Check]
    # The sources of the cells that have raised an error, and whether an own module's import has.
    stumbling: set[str] = field(default_factory=set)
    module_failed: bool = False

    @cached_property
    def written(self) -> list[Step]:
        return as_written(self.layout, self.checks)

    @cached_property
    def restorer(self) -> Restorer:
        return Restorer(self.layout)

    @cached_property
    def has_scratch(self) -> bool:
        answers = {cell for a in self.layout.answers.values() for r in a.readings[:1] for cell in r}
        return any(
            not (cell.unchanged or cell in answers or self.layout.is_otters(cell))
            for cell in self.layout.code
        )

    def note_errors(self, plan: Plan, trial: Trial) -> None:
        self.stumbling |= {*sources_of(plan.steps[e.step] for e in (*trial.errors, *trial.cut))}
        for error in trial.errors:
            (run,) = runs_in([trial.steps[error.step]])
            for statement in parse_cell(run.source).statements[error.statement :][:1]:
                imported = modules_imported_by(statement.node)
                self.module_failed |= not self.layout.modules.keys().isdisjoint(imported)


class Situation:
    """A question that has lost points, and the choices made for the others so far."""

    def __init__(
        self,
        notebook: Notebook,
        question: HandoutQuestion,
        choices: Choices,
        later: list[str],
        withheld: set[str],
    ) -> None:
        self.notebook, self.layout, self.question = notebook, notebook.layout, question
        self.homework, self.check = self.layout.homework, notebook.checks[question.name]
        self.readings = self.layout.answers[question.name].readings
        # A question's own answer is never replaced, even when it is in another's cell.
        self.own = (question.name, *question.hosts)
        self.choices = dict(choices)
        for name in (*self.own, *withheld):
            if choices[name] is None:
                self.choices[name] = next(iter(self.layout.answers[name].readings), ())
        earlier = takewhile(lambda name: name != question.name, self.homework.questions)
        self.replaceable = [name for name in earlier if name not in {*self.own, *withheld}]
        # A replay that passes goes on to check the later questions that have lost points too.
        later = [n for n in later if all(self.choices[h] for h in self.homework.questions[n].hosts)]
        self.checks = {name: notebook.checks[name] for name in [question.name, *later]}

    def restored(
        self, title: str, changes: Choices, *, alone: bool = False, pin: bool = True
    ) -> Plan:
        choices = {**self.choices, **changes}
        checks = {self.question.name: self.check} if alone else self.checks
        steps = prune(self.homework, self.notebook.restorer.steps(choices, checks, pin))
        mends = self.notebook.module_failed
        return Plan(title, steps, choices, in_handout_order=True, mends_modules=mends)

    @cached_property
    def likeliest(self) -> Plan:
        return replace(self.restored("in the handout's order", {}), trusts_slice=True)

    def used_in(self, steps: list[Step]) -> list[Run]:
        return slice_for(self.homework, steps, steps.index(self.check))


def at_the_end(now: Situation) -> Iterator[Plan]:
    """The answer may have been mended further down."""
    if steps := checked_at_end(now.homework, now.notebook.written, now.check):
        steps = prune(now.homework, steps, keep_students=True)
        choices = {**now.choices, now.question.name: now.readings[-1]}
        yield Plan("as written, checked after the last cell", steps, choices, note=_AT_END)


def in_handout_order(now: Situation) -> Iterator[Plan]:
    """Supplied cells are put back, scratch is left out, and failed answers have stand-ins."""
    yield now.likeliest


def other_readings(now: Situation) -> Iterator[Plan]:
    """Other cells than the likeliest may make up the answer."""
    for name in now.own:
        for reading in dict.fromkeys(now.layout.answers[name].readings):
            if reading != now.choices[name]:
                yield now.restored(
                    "with another reading of the answer", {name: reading}, alone=True
                )


def functions_kept(now: Situation) -> Iterator[Plan]:
    """A try-out in the answer's cell may replace its function, as in `vote = vote(labels)`."""
    steps = list(now.likeliest.steps[: now.likeliest.steps.index(now.check) + 1])
    for position, run in enumerate(steps):
        if isinstance(run, Run) and (run.author, run.question) == ("student", now.question.name):
            code, defined, kept = parse_cell(run.source), set[str](), []
            for statement in code.statements:
                if statement.is_definition:
                    defined |= statement.names.binds & now.question.answer_names
                if statement.is_definition or defined.isdisjoint(statement.names.binds):
                    kept.append(statement)
            if len(kept) < len(code.statements):
                steps[position] = structs.replace(run, source=code.only(kept))
    if steps != now.likeliest.steps[: len(steps)]:
        note = "A line that replaced your function with something else was skipped."
        yield replace(now.likeliest, title="with the function as defined", steps=steps, note=note)


def with_own_copies(now: Situation) -> Iterator[Plan]:
    """The answer may use an earlier answer's name for something of its own."""
    if any(run.pins for run in now.used_in(now.likeliest.steps)):
        yield now.restored("with nothing pinned", {}, alone=True, pin=False)


def without_scratch(now: Situation) -> Iterator[Plan]:
    """A scratch cell may do harm that its text does not show, as through an alias."""
    if now.notebook.has_scratch:
        yield now.restored("with only the answers that it needs", {}, alone=True)


def earlier_answers_replaced(now: Situation) -> Iterator[Plan]:
    """An earlier answer may be at fault, though no test of its own says so.

    It may have no tests, change a supplied value, or be a list where this answer needs an array.
    """
    yield now.restored("with none of the other answers", dict.fromkeys(now.replaceable), alone=True)


def nothing_skipped(now: Situation) -> Iterator[Plan]:
    """A cell may matter in a way that its text does not show."""
    replaced = {name for name in now.replaceable if now.choices[name] is None}
    steps = as_written(now.layout, now.checks, replaced)
    # A reordered notebook may put later questions' checks before this one.
    first = steps.index(now.check)
    last = max(position for position, step in enumerate(steps) if isinstance(step, Check))
    steps = [*runs_in(steps[:first]), *steps[first : last + 1]]
    yield Plan("in the notebook's order, skipping nothing", steps, now.choices, skip_nothing=True)
    if sources_of(now.used_in(steps)) != sources_of(now.used_in(now.likeliest.steps)):
        steps = now.notebook.restorer.steps(now.choices, now.checks)
        title = "in the handout's order, skipping nothing"
        yield Plan(title, steps, now.choices, in_handout_order=True, skip_nothing=True)


def alone(now: Situation) -> Iterator[Plan]:
    """The first replay may never have reached this question."""
    steps = as_written(now.layout, {now.question.name: now.check})
    steps = prune(now.homework, steps[: steps.index(now.check) + 1])
    yield Plan(
        "as written, with only what this question needs", steps, now.choices, trusts_slice=True
    )


def past_failing_statements(now: Situation) -> Iterator[Plan]:
    """What the handout's order does for a bad statement, done in the notebook's own."""
    written = now.notebook.written
    in_place, at_end = (
        written[: written.index(now.check)],
        checked_at_end(now.homework, written, now.check),
    )
    for steps in filter(None, [in_place, at_end]):
        yield Plan(
            "as written, skipping the statements that fail",
            prune(now.homework, [*map(past_failures, runs_in(steps)), now.check]),
            now.choices,
            note=_AT_END if steps is at_end else "",
            mends_modules=now.notebook.module_failed,
            trusts_slice=True,
        )


Strategy = Callable[[Situation], Iterator[Plan]]

# The likeliest and cheapest come first.
STRATEGIES: tuple[Strategy, ...] = (
    at_the_end,
    in_handout_order,
    other_readings,
    functions_kept,
    with_own_copies,
    without_scratch,
    earlier_answers_replaced,
    nothing_skipped,
    alone,
)
# A stock zip has no handout to restore, and no solution to stand in.
STOCK_STRATEGIES: tuple[Strategy, ...] = (at_the_end, alone, past_failing_statements)
# These seldom help, so the public report tries them only where they helped the full one.
LONG_SHOTS = frozenset({without_scratch, earlier_answers_replaced, nothing_skipped})


def strategies_for(now: Situation) -> tuple[Strategy, ...]:
    if not now.readings:
        return (alone,)
    return STOCK_STRATEGIES if now.homework.is_stock else STRATEGIES
