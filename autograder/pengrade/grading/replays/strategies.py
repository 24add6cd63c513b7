"""The ways to win back a question's lost points. `STRATEGIES`, at the end, gives their order.

Each strategy turns a `Situation` into plans: none if it has nothing to offer there. The search
runs them in turn, and stops at the first that earns every point.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from pengrade.grading.homework import HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.grading.replay import Check, Run, Step
from pengrade.grading.replays.handout_order import Choices, Restorer
from pengrade.grading.replays.notebook_order import as_written, checked_at_end
from pengrade.grading.replays.slicing import prune, runs_in, slice_for, sources_of
from pengrade.grading.replays.trials import Trial


@dataclass(frozen=True)
class Plan:
    # For `pengrade explain`.
    title: str
    steps: list[Step]
    choices: Choices
    in_handout_order: bool = False
    at_end: bool = False
    skip_nothing: bool = False


@dataclass
class Notebook:
    """One submission, and what its replays have shown so far."""

    layout: Layout
    checks: Mapping[str, Check]
    # The supplied cells and the answers that have raised an error.
    broken_slots: set[int | None] = field(default_factory=set)
    raising: set[str] = field(default_factory=set)

    @cached_property
    def written(self) -> list[Step]:
        return as_written(self.layout, self.checks)

    @cached_property
    def restorer(self) -> Restorer:
        return Restorer(self.layout)

    def note_errors(self, trial: Trial) -> None:
        failed = runs_in(trial.steps[error.step] for error in trial.errors)
        self.broken_slots |= {run.slot for run in failed if run.author == "handout"} - {None}
        self.raising |= {run.question for run in failed}
        self.raising |= {
            trial.check_at(position).question
            for position, found in trial.checks.items()
            if any(outcome.raised for outcome in found.values())
        }


class Situation:
    """A question that has lost points, and the choices made for the others so far."""

    def __init__(
        self, notebook: Notebook, question: HandoutQuestion, choices: Choices, later: list[str]
    ) -> None:
        self.notebook, self.layout, self.question = notebook, notebook.layout, question
        self.homework, self.check = self.layout.homework, notebook.checks[question.name]
        self.readings = self.layout.answers[question.name].readings
        # A question's own answer is never replaced, even when it is in another's cell.
        self.own = (question.name, *question.hosts)
        self.choices = dict(choices)
        for name in self.own:
            if choices[name] is None:
                self.choices[name] = next(iter(self.layout.answers[name].readings), None)
        self.earlier = [*takewhile(lambda name: name != question.name, self.homework.questions)]
        # A replay that passes goes on to check the later questions that have lost points too.
        later = [n for n in later if all(self.choices[h] for h in self.homework.questions[n].hosts)]
        self.checks = {name: notebook.checks[name] for name in [question.name, *later]}

    def restored(self, title: str, changes: Choices, *, alone: bool = False) -> Plan:
        choices = {**self.choices, **changes}
        checks = {self.question.name: self.check} if alone else self.checks
        steps = prune(self.homework, self.notebook.restorer.steps(choices, checks))
        return Plan(title, steps, choices, in_handout_order=True)

    @cached_property
    def likeliest(self) -> Plan:
        return self.restored("in the handout's order", {})

    def used_in(self, steps: list[Step]) -> list[Run]:
        return slice_for(self.homework, steps, steps.index(self.check))


def at_the_end(now: Situation) -> Iterator[Plan]:
    """The answer may have been mended further down."""
    if steps := checked_at_end(now.homework, now.notebook.written, now.check):
        steps = prune(now.homework, steps, keep_students=True)
        choices = {**now.choices, now.question.name: now.readings[-1]}
        yield Plan("as written, checked after the last cell", steps, choices, at_end=True)


def in_handout_order(now: Situation) -> Iterator[Plan]:
    """Supplied cells are put back, scratch is left out, and failed answers have stand-ins."""
    yield now.likeliest


def other_readings(now: Situation) -> Iterator[Plan]:
    """Other cells than the likeliest may make up the answer."""
    for name in now.own:
        for reading in dict.fromkeys(now.layout.answers[name].readings):
            if reading != now.choices[name]:
                yield now.restored("with another reading of the answer", {name: reading})


def earlier_answers_replaced(now: Situation) -> Iterator[Plan]:
    """An earlier answer may be at fault, though no test of its own says so.

    One with no tests may be wrong. One in another style, such as a list for an array, may not suit
    a stand-in that follows it, or may make a supplied cell or this answer raise an error.
    """
    seen = suspect = False
    for run in now.used_in(now.likeliest.steps):
        if run.author == "student" and run.question not in ("", *now.own):
            seen = True
            suspect |= not now.homework.questions[run.question].cases
        elif seen:
            suspect |= run.author == "stand-in" or run.slot in now.notebook.broken_slots
    if suspect or (seen and now.question.name in now.notebook.raising):
        others = dict.fromkeys(name for name in now.earlier if name not in now.own)
        yield now.restored("with every earlier answer replaced", others, alone=True)


def nothing_skipped(now: Situation) -> Iterator[Plan]:
    """A cell may matter in a way that its text does not show."""
    replaced = {name for name in now.earlier if now.choices[name] is None}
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
    yield Plan("as written, with only what this question needs", steps, now.choices)


Strategy = Callable[[Situation], Iterator[Plan]]

# The likeliest and cheapest come first.
STRATEGIES: tuple[Strategy, ...] = (
    at_the_end,
    in_handout_order,
    other_readings,
    earlier_answers_replaced,
    nothing_skipped,
    alone,
)
# A stock zip has no handout to restore, and no solution to stand in.
STOCK_STRATEGIES: tuple[Strategy, ...] = (at_the_end, alone)


def plans_for(now: Situation, *, may_run_everything: bool) -> Iterator[Plan]:
    strategies = STOCK_STRATEGIES if now.homework.is_stock else STRATEGIES
    for strategy in strategies if now.readings else (alone,):
        if may_run_everything or strategy is not nothing_skipped:
            yield from strategy(now)
