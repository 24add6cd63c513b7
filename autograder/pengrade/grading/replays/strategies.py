"""The ways to win back a question's lost points. `STRATEGIES`, at the end, gives their order.

Each strategy turns a `Situation` into plans: none if it has nothing to offer there. The search
runs them in turn, and stops at the first that earns every point.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import takewhile
from textwrap import dedent

from msgspec import structs

from pengrade.failures import OwnError
from pengrade.grading.homework import HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.by_products import by_products
from pengrade.grading.replay import Check, Run, Step
from pengrade.grading.replays.edits import without_copies, without_overwrites
from pengrade.grading.replays.file_needs import Needs, loading_error
from pengrade.grading.replays.handout_order import Choices, Restorer
from pengrade.grading.replays.notebook_order import as_written, checked_at_end, past_failures
from pengrade.grading.replays.self_contained import OwnFailures
from pengrade.grading.replays.slicing import (
    exchanged_in,
    prune,
    runs_in,
    slice_for,
    sources_of,
    without_figures,
)
from pengrade.grading.replays.trials import Trial
from pengrade.grading.replays.unseen import statements_in, unseen_in
from pengrade.notebooks.cases import python_of
from pengrade.notebooks.modules import codes_in
from pengrade.notebooks.python import Code, parse_cell
from pengrade.records import Definition

_AT_END = "Your answer was only complete further down, so it was checked after the last cell."
_PASTED = "Definitions that you wrote in the notebook were put in the file where they belong."
_EARLIER = "With your own earlier answers its tests come out differently, so check those too."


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
    doubts_earlier_answers: bool = False

    def shows_solutions(self, position: int) -> bool:
        """Whether the student's code could have seen a solution by this step."""
        return any(run.author == "stand-in" for run in runs_in(self.steps[:position]))


@dataclass
class Notebook:
    """One submission, and what its replays have shown so far."""

    layout: Layout
    checks: Mapping[str, Check]
    # The questions that may be wrong though they pass, as some of their cases are not run.
    unproven: Collection[str] = ()
    # The sources of the cells that have raised an error, and whether an own module's import has.
    stumbling: set[str] = field(default_factory=set)
    module_failed: bool = False
    # Each error that an answer file has raised as it loaded, with no solution at hand.
    load_errors: list[OwnError] = field(default_factory=list)
    # The questions whose answers have raised an error in a test.
    raising: set[str] = field(default_factory=set)

    @cached_property
    def written(self) -> list[Step]:
        return as_written(self.layout, self.checks)

    @cached_property
    def restorer(self) -> Restorer:
        return Restorer(self.layout)

    @cached_property
    def own_failures(self) -> OwnFailures:
        return OwnFailures(self.layout.homework)

    @cached_property
    def has_scratch(self) -> bool:
        layout = self.layout
        return any(
            not (
                cell.unchanged or cell.slot in layout.homework.question_at or layout.is_otters(cell)
            )
            for cell in layout.code
        )

    def note_errors(self, plan: Plan, trial: Trial) -> None:
        self.stumbling |= {*sources_of(plan.steps[e.step] for e in (*trial.errors, *trial.cut))}
        for position, found in trial.checks.items():
            if not plan.shows_solutions(position):
                self.load_errors += filter(
                    None, (loading_error(self.layout, o) for o in found.values())
                )
            if any(outcome.raised for outcome in found.values()):
                question = self.layout.homework.questions[trial.check_at(position).question]
                self.raising.add(question.name)
                # A test may be the first to load the file.
                tests = (text for case in question.cases for text in python_of(case))
                self.module_failed |= bool(question.parts) and any("import " in t for t in tests)
        self.module_failed |= any(copy.code.error for copy in self.layout.copies.values())
        for error in trial.failed_imports(self.layout.modules):
            self.module_failed = True
            if error.file and not plan.shows_solutions(error.step):
                self.load_errors.append(OwnError(error.message, 0, error.file, error.file_line))
        for run in runs_in(plan.steps[error.step] for error in trial.cut if self.layout.copies):
            imported = (name for s in parse_cell(run.source).statements for name in s.modules)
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
        # A part of a file that has its stand-in can earn nothing for any question that it answers.
        sharing = (
            p.questions for p in self.homework.parts if None in map(choices.get, p.questions)
        )
        later = sorted({*later}.difference(*sharing), key=later.index)
        self.checks = {name: notebook.checks[name] for name in [question.name, *later]}

    def restored(
        self,
        title: str,
        changes: Choices,
        *,
        alone: bool = False,
        pin: bool = True,
        afresh: bool = False,
        in_files: Sequence[Run] = (),
        twins: Mapping[str, Mapping[str, str]] | None = None,
    ) -> Plan:
        """`in_files` are further changes to the answer files. A stand-in outranks them."""
        choices: Choices = {**self.choices, **changes}
        checks = {self.question.name: self.check} if alone else self.checks
        steps = self.notebook.restorer.steps(choices, checks, pin, afresh, twins)
        if in_files:
            stand_ins = [
                run for run in runs_in(steps) if run.definition and run.author == "stand-in"
            ]
            taken = {(each.file, each.name) for each in exchanged_in(stand_ins)}
            added = [r for r in in_files if (d := r.definition) and (d.file, d.name) not in taken]
            end = sum(bool(run.definition) for run in runs_in(steps))
            steps[end:end] = added
        steps = prune(self.homework, steps)
        mends = self.notebook.module_failed
        choices = choices if pin else self.for_later(choices)
        return Plan(title, steps, choices, in_handout_order=True, mends_modules=mends)

    @property
    def failed(self) -> list[HandoutQuestion]:
        """The earlier questions that have their stand-ins."""
        return [self.homework.questions[n] for n in self.replaceable if self.choices[n] is None]

    @cached_property
    def likeliest(self) -> Plan:
        return replace(self.restored("in the handout's order", {}), trusts_slice=True)

    def edited(self, title: str, note: str, edit: Callable[[Code], str]) -> Iterator[Plan]:
        """The handout's order with the answer's own code edited, if that changes it."""

        def applied(step: Step) -> Step:
            if not isinstance(step, Run) or step.author != "student":
                return step
            if step.definition:
                return structs.replace(step, definition=self._edited(step.definition, edit))
            if step.question in self.own:
                return structs.replace(step, source=edit(parse_cell(step.source)))
            return step

        if any(applied(step) != step for step in self.likeliest.steps):
            # Every stand-in stays in the plan, since an edit may bring a solution's text in.
            steps = self.notebook.restorer.steps(
                self.choices, {self.question.name: self.check}, pin=False
            )
            yield Plan(
                title,
                [*map(applied, steps)],
                self.for_later(self.choices),
                in_handout_order=True,
                note=note,
                mends_modules=self.notebook.module_failed,
            )

    def _edited(self, definition: Definition, edit: Callable[[Code], str]) -> Definition:
        """A helper, or the inside of one of this question's parts."""
        part = self.layout.copies[definition.file].parts.get(definition.name)
        code = parse_cell(dedent(definition.text))
        if (part and {*part.questions}.isdisjoint(self.own)) or (text := edit(code)) == code.source:
            return definition
        if part and part.name.rpartition(".")[2] not in codes_in(text):
            return definition
        return Definition(definition.file, definition.name, text)

    def for_later(self, choices: Choices) -> Choices:
        """An answer that needed special handling leaves later questions its stand-in."""
        return {**choices, self.question.name: None}

    def unless_futile(self, plan: Plan) -> Iterator[Plan]:
        """For a plan that bets on an effect which the cells' text does not show."""
        failures = self.notebook.own_failures
        if self.layout.modules or not failures.would_recur(
            plan.steps, self.check, plan.in_handout_order
        ):
            yield plan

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


def files_afresh(now: Situation) -> Iterator[Plan]:
    """An answer file's supplied code may have been changed, or a trial run in it do harm."""
    if now.layout.copies:
        plan = now.restored("with the answer files' supplied code put back", {}, afresh=True)
        yield replace(plan, trusts_slice=True)


def first_versions(now: Situation) -> Iterator[Plan]:
    """A later version in the file, or a trial run, may undo a right definition."""
    if left_out := [run for c in now.layout.copies.values() for run in c.without_overwrites()]:
        title = "with each name in the answer files as it was first defined"
        plan = now.restored(title, {}, alone=True, afresh=True, in_files=left_out)
        yield replace(plan, choices=now.for_later(plan.choices), trusts_slice=True)


def files_cut_down(now: Situation) -> Iterator[Plan]:
    """Another answer's statement may hang the file, or fail its whole class.

    No failing statement is skipped here, so an error that is left is this answer's own.
    """
    if now.notebook.module_failed and now.layout.copies:
        title = "with only what it needs of the answer files"
        used = now.used_in(now.restored(title, {}, alone=True, afresh=True).steps)
        needs, left_out = Needs(now.layout, now.question, used, through_earlier=True), list[Run]()
        for name, copy in now.layout.copies.items():
            needed = [member for file, member in needs.members if file == name]
            exchanged = {each.name for each in exchanged_in(used) if each.file == name}
            left_out += copy.with_only(needed, exchanged)
        plan = now.restored(title, {}, alone=True, afresh=True, in_files=left_out)
        yield replace(plan, mends_modules=False, trusts_slice=True)


def pasted_into_files(now: Situation) -> Iterator[Plan]:
    """The student may have written a file's definitions in the notebook."""
    copies, pasted = now.layout.copies, now.layout.pasted
    if runs := [run for name in copies for run in copies[name].with_pasted(pasted[name], now.own)]:
        title = "with the notebook's definitions in the answer files"
        plan = now.restored(title, {}, alone=True, afresh=True, in_files=runs)
        choices = now.for_later(plan.choices)
        yield replace(plan, choices=choices, note=_PASTED, mends_modules=True, trusts_slice=True)


def other_readings(now: Situation) -> Iterator[Plan]:
    """Other cells than the likeliest may make up the answer."""
    for name in now.own:
        for reading in dict.fromkeys(now.layout.answers[name].readings):
            if reading != now.choices[name]:
                yield now.restored(
                    "with another reading of the answer", {name: reading}, alone=True
                )


def overwrites_skipped(now: Situation) -> Iterator[Plan]:
    """The answer's own cell may undo it, as `vote = vote(labels)` or a leftover blank does."""
    note = "A line that overwrote your answer in its own cell was skipped."
    names = now.question.answer_names
    yield from now.edited(
        "without the lines that overwrite it", note, lambda code: without_overwrites(code, names)
    )


def copies_replaced(now: Situation) -> Iterator[Plan]:
    """The answer may repeat a failed one word for word, to do its work again or instead."""
    for redo in (False, True):
        note = f"Its copy of an earlier answer was {'replaced' if redo else 'left out'}."
        edit = partial(without_copies, layout=now.layout, failed=now.failed, redo=redo)
        yield from now.edited("without its copies of failed answers", note, edit)


def with_own_copies(now: Situation) -> Iterator[Plan]:
    """The answer may use an earlier answer's name for something of its own."""
    if now.layout.aliases or any(run.pins for run in now.used_in(now.likeliest.steps)):
        yield now.restored(
            "letting the answer reuse earlier answers' names", {}, alone=True, pin=False
        )


def by_products_replaced(now: Situation) -> Iterator[Plan]:
    """A failed answer's untested values, such as a split's labels, may not suit its stand-in."""
    twins = {question.name: by_products(now.layout, question) for question in now.failed}
    if any(twins.values()):
        plan = now.restored("with the stand-ins' untested values too", {}, twins=twins)
        yield replace(plan, trusts_slice=True)


def without_scratch(now: Situation) -> Iterator[Plan]:
    """A scratch cell may do harm that its text does not show, as through an alias."""
    if now.notebook.has_scratch:
        yield now.restored("with only the answers that it needs", {}, alone=True)


def earlier_answers_replaced(now: Situation) -> Iterator[Plan]:
    """An earlier answer may be at fault, though no test of its own says so.

    It may have no tests, or change a supplied value or a library's settings. Or it may be a list
    where the solution has an array, and so not suit a stand-in, a supplied cell or this answer.
    """
    written, seen = now.notebook.written, False
    above = runs_in(written[: written.index(now.check)])
    theirs = [run for run in above if run.author == "student" and run.question not in now.own]
    touching = unseen_in(now.homework).touching_libraries(statements_in(above))
    suspect = not touching.isdisjoint(statements_in(theirs)) or any(
        parse_cell(run.source).may_change_shared_values for run in theirs
    )
    for run in now.used_in(now.likeliest.steps):
        if run.author == "student" and run.question not in now.own:
            seen = True
            suspect |= bool(run.question) and not now.homework.questions[run.question].cases
            # A file's definitions share its constants and state, which no test need show in full.
            suspect |= bool(run.definition and run.question)
        elif seen:
            suspect |= run.author == "stand-in" or run.source.strip() in now.notebook.stumbling
    if suspect or (seen and now.question.name in now.notebook.raising):
        others = dict.fromkeys(now.replaceable)
        plan = now.restored("with none of the other answers", others, alone=True)
        yield from now.unless_futile(plan)


def unproven_answers_replaced(now: Situation) -> Iterator[Plan]:
    """An earlier answer that passes its public cases may be wrong, and get this one blamed.

    It is tried whatever the hidden cases found, so that the public report tells nothing of them.
    """
    doubted = {*now.notebook.unproven} & {*now.replaceable}
    used = now.used_in(now.likeliest.steps) if doubted else []
    if any(run.author == "student" and run.question in doubted for run in used):
        others = dict.fromkeys(now.replaceable)
        plan = now.restored("with none of the other answers", others, alone=True)
        yield replace(plan, note=_EARLIER, doubts_earlier_answers=True)


def nothing_skipped(now: Situation) -> Iterator[Plan]:
    """A cell may matter in a way that its text does not show.

    Figures are costly, so they run only for an answer that draws too, or that raises an error.
    """
    used = now.used_in(now.likeliest.steps)
    draws = any(parse_cell(run.source).names.uses & now.homework.plotting for run in used)
    raises = now.question.name in now.notebook.raising or now.notebook.stumbling & {
        *sources_of(used)
    }
    kept = list if draws or raises else partial(without_figures, now.homework)
    replaced = {name for name in now.replaceable if now.choices[name] is None}
    steps = as_written(now.layout, now.checks, replaced)
    # A reordered notebook may put later questions' checks before this one.
    first = steps.index(now.check)
    last = max(position for position, step in enumerate(steps) if isinstance(step, Check))
    steps = kept([*runs_in(steps[:first]), *steps[first : last + 1]])
    title = "in the notebook's order, skipping nothing"
    mends = now.notebook.module_failed and bool(now.layout.copies)
    plan = Plan(title, steps, now.choices, skip_nothing=True, mends_modules=mends)
    yield from now.unless_futile(plan)
    if sources_of(now.used_in(steps)) != sources_of(used):
        steps = kept(now.notebook.restorer.steps(now.choices, now.checks))
        title = "in the handout's order, skipping nothing"
        yield from now.unless_futile(replace(plan, title=title, steps=steps, in_handout_order=True))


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
    files_afresh,
    first_versions,
    files_cut_down,
    pasted_into_files,
    other_readings,
    overwrites_skipped,
    copies_replaced,
    with_own_copies,
    by_products_replaced,
    without_scratch,
    unproven_answers_replaced,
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
