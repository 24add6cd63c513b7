"""D2L Brightspace: an assignment's download, the grades' CSV both ways, and feedback files."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from pengrade.classroom.lms.assignments import Assignment, find_assignment
from pengrade.classroom.lms.directory import Directory, name_key, name_words
from pengrade.classroom.lms.grades import Grade, Target, Upload
from pengrade.classroom.lms.people import Columns, Person, Roster
from pengrade.classroom.lms.source import Listing, Lms, Named, Reading
from pengrade.classroom.lms.times import months_named
from pengrade.errors import PengradeError
from pengrade.records import Handin, Student
from pengrade.system.advice import AS_ROSTER, USE_ASSIGNMENT
from pengrade.system.sheets import Sheet, Verbatim, number

# As in `4711-88 - Student 007 - Sep 20, 2024 1035 PM`, with ` - hw.ipynb` after it for a file.
_NAME = re.compile(
    r"(?si)(?P<attempt>(?P<user>\d+)-\d+ - (?P<who>.+?)(?: ?- |_)"
    r"(?P<date>(?:(?! - )[^_]){0,24}?20\d\d(?:-\d\d-\d\d)?),?\s+"
    r"(?P<hour>\d\d?)\s?[h:_.]?\s?(?P<minute>\d\d)(?:\s*(?P<half>[ap])\.?\s?m\.?)?)"
    r"(?:(?: - |_)(?P<original>.+))?"
)
_INDEX_FILE = "index.html"
# As in `Quiz 3 Points Grade <Numeric MaxPoints:10 Weight:5>`.
_HEADING = re.compile(r"(?si)(?P<title>.+)[ _]Points[ _]Grade(?:\s*<(?P<details>[^<>]*)>)?")
_KEY_HEADINGS = {"orgdefinedid": "OrgDefinedId", "username": "Username"}


class Brightspace(Lms):
    name = "brightspace"
    title = "Brightspace"
    grades_go_to = "Grades > Enter Grades > Import"
    feedback_goes_to = "Add Feedback Files"

    def read_names(self, listing: Listing) -> Reading:
        found = {name: match for name in listing.names if (match := _NAME.fullmatch(name))}
        users = {match.group("user", "who") for match in found.values()}
        namesakes = Counter(name_key(who) for _, who in users)
        named = {}
        for name, match in found.items():
            user, who = match.group("user", "who")
            # Two users of one name must not both be taken for the one whom a roster lists.
            student = Student(user, who + _tag(user) if namesakes[name_key(who)] > 1 else who)
            handin = Handin(name, "brightspace", (student,), submitted_at=_time(match))
            named[name] = Named(handin, (match["original"],) if match["original"] else ())
        return Reading(named, {_INDEX_FILE}.intersection(listing.names if named else ()))

    def columns(self, sheet: Sheet, usual: Columns) -> Columns | None:
        if sheet.column("orgdefinedid", "endoflineindicator") is None:
            return None
        return usual

    def owners(self, handin: Handin, directory: Directory) -> list[Person]:
        """Its sheets lack the user id of its downloads, so the rest of the name has to do."""
        [student] = handin.students
        sheet = directory.roster.sheet
        column = sheet.column("brightspaceid", "d2lid")
        if column is not None and (listed := directory.teams_in(column).members(student.id)):
            return listed if len(listed) == 1 else []
        for team in (student.name, student.name.partition(" - ")[0]):
            if team in directory.teams:
                return directory.teams.members(team)
        words = name_words(student.name)
        if called := directory.called(words):
            return list(called) if len(called) == 1 else []
        return _by_id_and_name(student.name.removesuffix(_tag(student.id)), directory)

    def upload(self, grades: Sequence[Grade], target: Target, roster: Roster | None) -> Upload:
        """The one grade item's column, for the students with a score."""
        if roster is None or roster.lms != self.name or not (keys := _key_columns(roster.sheet)):
            raise PengradeError(
                "Brightspace takes grades by Org Defined ID or username. In Grades, choose Export, "
                f"with both of those and the students' names, and give that file {AS_ROSTER}."
            )
        upload = Upload()
        found = find_assignment(roster, _assignments(roster), target)
        heading = found.heading if found else f"{target.title} Points Grade"
        if found:
            upload.notes.append(f"The column is Brightspace's {found.title}.")
            upload.scale(target.possible, found.points)
        elif not target.assignment:
            upload.notes.append(
                f"The column is headed {heading}. If Brightspace has no grade item called "
                f"{target.homework}, it will offer to make one. To name another, {USE_ASSIGNMENT}."
            )
        upload.notes.append("Students see their grades as soon as you import them.")
        upload.rows = [[*keys.values(), Verbatim(heading), "End-of-Line Indicator"]]
        for person, grade in upload.by_person(grades, roster).items():
            score = upload.score(grade)
            if grade.excused:
                upload.leave_excusal(grade, "On the grade item's page, choose Exempt for them.")
                continue
            if found and found.points and float(score) > found.points:
                upload.notes.append(
                    f"{grade.label}: Brightspace lowers {score} to {found.points:g}, unless the "
                    'grade item has "Can Exceed".'
                )
            upload.rows.append([*map(person.row.text, keys), score, "#"])
            upload.count += 1
        return upload

    def points(self, roster: Roster, target: Target) -> float | None:
        found = find_assignment(roster, _assignments(roster), target)
        return found.points if found else None

    def feedback_name(self, grade: Grade) -> str:
        handin = grade.handin
        match = _NAME.match(handin.file) if handin and handin.lms == self.name else None
        return f"{match['attempt']}/feedback.html" if match else ""


def _tag(user: str) -> str:
    return f" (user {user})"


def _time(match: re.Match[str]) -> str:
    """Empty for a date in an unknown language, or one of numbers alone in an unknown order."""
    months = months_named(match["date"])
    hour, half = int(match["hour"]), (match["half"] or "").lower()
    hour = hour % 12 + 12 * (half == "p") if half else hour
    match months, [int(each) for each in re.findall(r"\d+", match["date"])]:
        case ([month], [day, year]) | ([], [year, month, day]):
            try:
                return datetime(year, month, day, hour, int(match["minute"])).isoformat()
            except ValueError:
                return ""
    return ""


def _by_id_and_name(who: str, directory: Directory) -> list[Person]:
    """For a name that has a username or a student number before or after it."""
    parts = re.findall(r"[^\s,()]+", who) or [""]
    people = set()
    for key in {parts[0], parts[-1], who.partition("_")[0], who.rpartition("_")[2]}:
        rest = name_words(who.removeprefix(key) if who.startswith(key) else who.rpartition(key)[0])
        # A first name may be somebody else's username, so a mere word needs the name to agree.
        is_code = len(key) > 4 and any(map(str.isdigit, key))
        named = directory.called(rest)
        people |= {
            each for each in directory.by_id.only(key) if is_code or not rest or each in named
        }
    return list(people) if len(people) == 1 else []


def _key_columns(sheet: Sheet) -> dict[int, str]:
    columns = {sheet.column(key): heading for key, heading in _KEY_HEADINGS.items()}
    return {column: heading for column, heading in columns.items() if column is not None}


def _assignments(roster: Roster) -> list[Assignment]:
    assignments = []
    for column, heading in enumerate(roster.sheet.header):
        if found := _HEADING.fullmatch(heading):
            points = re.search(r"(?i)Max.?Points: ?([\d.,]+)", found["details"] or "")
            worth = number(points[1]) if points else None
            assignments.append(Assignment(column, heading, found["title"], worth))
    return assignments
