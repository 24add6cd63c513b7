"""Say what a release holds, and where it went."""

from pengrade.points import autograded_possible
from pengrade.records import Release
from pengrade.release.commands import Destination


def summary(destination: Destination, release: Release) -> str:
    cases = [case for question in release.autograded for case in question.cases]
    lines = [
        f"Released {release.name}: the solution earns all "
        f"{autograded_possible(release):g} autograded points.",
        f"  Autograded questions: {len(release.autograded)}. "
        f"Tests: {len(cases)}, {sum(case.hidden for case in cases)} of them hidden.",
    ]
    if release.written:
        points = sum(question.manual_points for question in release.written)
        lines.append(f"  Written questions: {len(release.written)}. Their points: {points:g}.")
    lines.append(f"  Hand out:  {destination.handout or destination.output / 'student'}")
    lines.append(f"  Grade with: pengrade grade {destination.output} SUBMISSIONS -o GRADES")
    return "\n".join(lines)
