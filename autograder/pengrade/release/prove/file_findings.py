"""What trying the answer files blank shows to be wrong with them."""

from pengrade.notebooks.cases import python_of
from pengrade.notebooks.modules import members_of, source_of, words_used
from pengrade.release.master.parts import SHOWN_ON_PURPOSE, Master
from pengrade.release.master.problems import Problems
from pengrade.release.prove.prover import Proof


def report_answer_files(master: Master, proof: Proof, problems: Problems) -> None:
    _report_blanks(proof, problems)
    _report_unmarked(master, proof, problems)
    _report_starters(master, proof, problems)


def _report_unmarked(master: Master, proof: Proof, problems: Problems) -> None:
    """Points for nothing but the first use of a definition: it was meant to be an answer."""
    whole = {
        f"`{member.name}` ({file.name}, line {member.first_line})": member.name.rpartition(".")[2]
        for file in proof.release.answer_files
        if file.handout is not None and not file.is_starter
        for member in members_of(source_of(file.solution))
        if not (member.statement.is_import or member.is_header)
        and member.name in {given.name for given in members_of(source_of(file.handout))}
        and member.name not in {part.name for part in file.parts}
    }
    parts = {p.name.rpartition(".")[2] for file in proof.release.answer_files for p in file.parts}
    for block, question in zip(master.questions, proof.release.questions, strict=True):
        words = words_used("\n".join(p.source for p in block.pieces if p.kind == "code"))
        first = {label: name for label, name in whole.items() if name in words}
        whole = {label: name for label, name in whole.items() if label not in first}
        what = "This question leaves nothing to write"
        if question.name not in proof.unasked:
            what = "A test of this question gives points with nothing written"
            free = (c for c in question.cases if c.points and c.passes_blank)
            named = (words_used("\n".join(python_of(case))) for case in free)
            answers = parts | {*question.defines}
            words = frozenset().union(*filter(answers.isdisjoint, named))
        if used := [label for label, name in first.items() if name in words]:
            problems.leak(
                block.opening,
                f"{what}. It uses {', '.join(used)}, where no line is marked, so students would "
                "get all of it.",
                "Mark the answer with `# SOLUTION`, or `# BEGIN SOLUTION` and `# END SOLUTION`.",
            )


def _report_blanks(proof: Proof, problems: Problems) -> None:
    for name, line, error in proof.broken_blanks:
        problems.error(
            None,
            f"{name}, line {line} of the handout's copy: students could not import it. {error}",
            "Move the line into a function, or mark it as part of the answer.",
        )
    for file in proof.release.answer_files:
        untested = [f"`{part.name}`" for part in file.parts if not (part.needed_by or part.gaps)]
        if untested and file.handout is not None:
            problems.warn(
                None,
                f"{file.name}: every test passes with {', '.join(untested)} left blank.",
                "Add a test, unless a person marks it.",
            )


def _report_starters(master: Master, proof: Proof, problems: Problems) -> None:
    """One that a test depends on is taken for a solved copy, unless the master says otherwise."""
    config = master.settings.piece
    lines = {line.strip() for line in config.source.split("\n")} if config else set()
    for file in proof.release.answer_files:
        consent = f"# {file.name} {SHOWN_ON_PURPOSE}"
        if not file.is_starter or consent in lines:
            continue
        hide = "list only the other files in `files`"
        if file.name.endswith(".py"):
            hide = f"mark them with `# BEGIN SOLUTION` and `# END SOLUTION`, or {hide}"
        cause = f"{file.name} is in both `files` and `student_files`, so students get your copy"
        fix = (
            f"If it holds answers, {hide}. If students are meant to have it as it is, add the "
            f"line `{consent}` below the settings."
        )
        if file.needed_by:
            problems.error(config, f"{cause}, with which {file.needed_by[0]} passes.", fix)
        else:
            problems.warn(config, f"{cause}. No test depends on it.", fix)
