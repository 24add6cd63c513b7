"""Hold a wrong answer's feedback to the hints that the catalogue says it deserves."""

from collections.abc import Iterable, Iterator, Sequence

from pengrade.notebooks.cases import python_of, strings_in
from pengrade.records import Question, QuestionResult
from pengrade.release.audit.catalogue import Wrong


def missing_hints(entry: Wrong, result: QuestionResult) -> list[str]:
    messages = [case.message for case in result.cases]
    return [
        hint
        for hint in (entry.hint, *entry.also)
        if not any(_has_any(message, [hint]) for message in messages) and hint.strip()
    ]


def misplaced_hints(
    entry: Wrong, others: Sequence[Wrong], question: Question, result: QuestionResult
) -> Iterator[tuple[str, str, Wrong]]:
    """Each (case, sentence, mistake) where a test gave this answer another mistake's hint.

    Only a test's own sentences count. A helper's, such as "wrong shape", fit many mistakes.
    """
    for case, outcome in zip(question.cases, result.cases, strict=True):
        said = outcome.message.removesuffix(case.failure_message)
        fired = [text for text in strings_in(*python_of(case)) if _has_any(said, [text])]
        # The longest, since one of a test's strings may be a part of another.
        sentence = max(sorted(fired), key=len, default="")
        if not outcome.passed and not _has_any(said, [entry.hint, *entry.also]):
            owners = [other for other in others if _has_any(sentence, [other.hint])]
            yield from ((case.name, sentence, owner) for owner in owners[:1])


def _has_any(text: str, phrases: Iterable[str]) -> bool:
    """However either is wrapped."""
    flat = " ".join(text.split())
    return any(" ".join(phrase.split()) in flat for phrase in phrases if phrase.strip())
