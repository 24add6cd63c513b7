"""One small class as each LMS gives it, and ways to read what is exported."""

import zipfile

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
