"""One small class as each LMS gives it, and ways to read what is exported."""

import zipfile
from pathlib import Path

from pengrade.classroom.roster.class_list import parse_roster
from tests.helpers.downloads import gradescope_metadata, notebook, otter_export

GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (54),HW (55),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,7.00,(read only)
"001, Student",101,00001,s1,A,1,,50
=1+1,102,00002,s2,A,2,1.00,50
"003, Student",103,00003,s3,A,3,6.00,50
"004, Student",104,00004,s4,A,4,5.00,50
"005, Student",105,00005,s5,A,4,EX,50
"""
MOODLE = {
    "Student 001_11_assignsubmission_file/hw.ipynb": notebook("2"),
    "Student 002_12_assignsubmission_file/hw.zip": otter_export(notebook("0.5")),
    "Student 003_13_assignsubmission_file/hw.pdf": b"%PDF",
}
WORKSHEET = """\ufeffIdentifier,"Full name","ID number",Status,Grade,"Maximum Grade",\
"Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Student 001",00001,Submitted,,7.00,Yes,"Friday, 15 January 2027, 11:59 PM",-,
"Participant 12","Student 002",00002,Submitted,1.00,7.00,Yes,"Sunday, 17 January 2027, 1:00 AM",-,
"Participant 13","Student 003",00003,Submitted,6.00,7.00,Yes,\
"Friday, 15 January 2027, 9:00 AM",-,"Two
lines"
"Participant 14","Student 004",00004,"No submission",,7.00,Yes,-,-,
"""
GRADESCOPE = {
    "export/submission_metadata.yml": gradescope_metadata(
        {
            "submission_7": ("2027-01-15 23:10:00.0 -08:00", [1, 2]),
            "submission_8": ("2027-01-17 09:00:00.0 Z", [3]),
        }
    ),
    "export/submission_7/hw.ipynb": notebook("2"),
    "export/submission_8/hw.ipynb": notebook("1"),
}


def column(rows, key, value):
    return {row[key]: row[value] for row in rows if row[key]}


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def blackboard_attempt(number, time, content, user=None):
    """The file and the receipt of one attempt."""
    user = user or f"s_{number}"
    start = f"HW_2_{user}_attempt_{time}"
    receipt = f"Name: Student {number:03} ({user})\r\nAssignment: HW_2\r\n"
    return {f"{start}_hw.ipynb": content, f"{start}.txt": receipt.encode()}


BLACKBOARD = {
    **blackboard_attempt(1, "2027-01-15-23-10-00", notebook("2")),
    **blackboard_attempt(1, "2027-01-14-09-00-00", notebook("0")),
    **blackboard_attempt(2, "2027-01-17-01-00-00", notebook("0.5")),
}
GRADE_CENTER = """Last Name,First Name,Username,Student ID,Last Access,Availability,\
Total [Total Pts: up to 12 Score] |53,Quiz [Total Pts: 5 Score] |54,HW [Total Pts: 7 Score] |55
001,Student,s_1,00001,2027-01-15 23:10:00,Yes,1,1,Needs Grading
002,Student,s_2,00002,2027-01-17 01:00:00,Yes,2,2,Needs Grading
003,Student,s_3,00003,,Yes,3,3,
"""
BRIGHTSPACE = {
    "71-9 - Student 001 - Jan 15, 2027 1110 PM/hw.ipynb": notebook("2"),
    "71-9 - Student 001 - Jan 9, 2027 900 AM/hw.ipynb": notebook("0"),
    "72-9 - Student 002 - Jan 17, 2027 1205 AM - hw.ipynb": notebook("0.5"),
    "index.html": b"<html>",
}
BRIGHTSPACE_GRADES = """OrgDefinedId,Username,Last Name,First Name,\
Quiz Points Grade <Numeric MaxPoints:5>,HW Points Grade <Numeric MaxPoints:7 Weight:10>,\
End-of-Line Indicator
#00001,#s1,001,Student,1,,#
#00002,#s2,002,Student,2,,#
#00003,#s3,003,Student,3,,#
"""
GRADESCOPE_GRADES = """First Name,Last Name,SID,Email,Sections,Total Score,Max Points,Status,\
Submission ID,Submission Time,Lateness (H:M:S)
Student,001,00001,student001@example.invalid,A,,7.0,Ungraded,7,2027-01-15 23:10:00 -0800,00:00:00
Student,002,00002,student002@example.invalid,A,,7.0,Ungraded,7,2027-01-15 23:10:00 -0800,00:00:00
Student,003,00003,student003@example.invalid,A,,7.0,Ungraded,8,2027-01-17 01:00:00 -0800,25:01:00
Student,004,00004,student004@example.invalid,A,,7.0,Missing,,,
"""


def roster_of(content):
    return parse_roster(Path("roster.csv"), content.encode() if type(content) is str else content)
