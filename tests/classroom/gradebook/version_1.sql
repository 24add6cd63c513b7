-- A small gradebook of schema version 1.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE answers (
        submission INTEGER NOT NULL REFERENCES submissions,
        question TEXT NOT NULL,
        state TEXT NOT NULL,
        digest TEXT NOT NULL,
        mark INTEGER REFERENCES marks,
        text TEXT NOT NULL,
        PRIMARY KEY (submission, question)
    );
INSERT INTO "answers" VALUES(1,'why','answered','7c0fc560786274e1c9dcbb2b',2,'Mass dominates.');
INSERT INTO "answers" VALUES(2,'why','answered','c99f3cd0b3930403ddde935e',3,'Second try.');
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('release','{"name":"hw","questions":[{"name":"vote","points":2,"cases":[{"name":"shape","kind":"doctest","source":"","points":1,"hidden":false},{"name":"ties","kind":"doctest","source":"","points":1,"hidden":true}]},{"name":"distance","points":2,"cases":[{"name":"shape","kind":"doctest","source":"","points":1,"hidden":false},{"name":"ties","kind":"doctest","source":"","points":1,"hidden":true}]},{"name":"why","manual":true,"manual_points":3,"prompt":"Why does **scaling** help?","model_answer":"Grams swamp millimetres.","rubric":[{"text":"Says that body mass dominates","points":2},{"text":"Names the units","points":1}]}],"limits":{}}');
INSERT INTO "facts" VALUES('release_digest','2a3dafccf7edd41b6e1c15f744cdd69404b718cc2705756175cb82dd027ceff0');
INSERT INTO "facts" VALUES('roster_gaps','{"missing":[{"id":"003","name":"Student 003"}],"unmatched":["essay.pdf"]}');
CREATE TABLE marks (
        id INTEGER PRIMARY KEY,
        submission INTEGER NOT NULL REFERENCES submissions,
        question TEXT NOT NULL,
        answer_digest TEXT NOT NULL,
        items TEXT NOT NULL,
        adjustment REAL NOT NULL,
        comment TEXT NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
INSERT INTO "marks" VALUES(1,1,'why','7c0fc560786274e1c9dcbb2b','[1,2]',0.0,'','ta1','2027-01-02T08:22:09+00:00');
INSERT INTO "marks" VALUES(2,1,'why','7c0fc560786274e1c9dcbb2b','[1,3]',0.0,'Units?','ta2','2027-01-02T08:22:09+00:00');
INSERT INTO "marks" VALUES(3,2,'why','9227b372e776cd2c9a5242de','[2]',0.0,'','ta1','2027-01-02T08:22:09+00:00');
CREATE TABLE overrides (
        id INTEGER PRIMARY KEY,
        submission INTEGER NOT NULL REFERENCES submissions,
        question TEXT NOT NULL,
        points REAL,
        reason TEXT NOT NULL,
        submission_digest TEXT NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
INSERT INTO "overrides" VALUES(1,2,'vote',1.5,'Fair reading','digest of Second try.','ta1','2027-01-02T08:22:09+00:00');
INSERT INTO "overrides" VALUES(2,3,'',5.0,'Read the PDF','d','ta2','2027-01-02T08:22:09+00:00');
CREATE TABLE rubric_edits (
        id INTEGER PRIMARY KEY,
        item INTEGER NOT NULL REFERENCES rubric_items,
        text TEXT NOT NULL,
        points REAL NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
INSERT INTO "rubric_edits" VALUES(1,1,'Says that body mass dominates',2.5,'ta1','2027-01-02T08:22:09+00:00');
INSERT INTO "rubric_edits" VALUES(2,3,'Too vague',-0.25,'ta1','2027-01-02T08:22:09+00:00');
CREATE TABLE rubric_items (
        id INTEGER PRIMARY KEY,
        question TEXT NOT NULL,
        position INTEGER NOT NULL,
        master_text TEXT,
        master_points REAL,
        edited_text TEXT,
        edited_points REAL,
        retired INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "rubric_items" VALUES(1,'why',0,'Says that body mass dominates',2.0,NULL,2.5,0);
INSERT INTO "rubric_items" VALUES(2,'why',1,'Names the units',1.0,NULL,NULL,0);
INSERT INTO "rubric_items" VALUES(3,'why',0,NULL,NULL,'Too vague',-0.25,0);
CREATE TABLE submissions (
        id INTEGER PRIMARY KEY,
        identity TEXT NOT NULL UNIQUE,
        file TEXT NOT NULL,
        handin TEXT NOT NULL,
        digest TEXT NOT NULL,
        release_digest TEXT NOT NULL,
        summary TEXT NOT NULL,
        graded INTEGER NOT NULL,
        graded_at TEXT NOT NULL,
        withdrawn INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "submissions" VALUES(1,'["canvas","001"]','student001_1_1_hw.ipynb','{"file":"student001_1_1_hw.ipynb","lms":"canvas","students":[{"id":"001","name":"Student 001"}]}','digest of Mass dominates.','2a3dafccf7edd41b6e1c15f744cdd69404b718cc2705756175cb82dd027ceff0','{"status":"graded","scores":{"vote":2.0,"distance":2.0}}',1,'2027-01-02T08:22:09+00:00',0);
INSERT INTO "submissions" VALUES(2,'["canvas","002"]','student002_2_2_hw.ipynb','{"file":"student002_2_2_hw.ipynb","lms":"canvas","students":[{"id":"002","name":"Student 002"}]}','digest of Second try.','2a3dafccf7edd41b6e1c15f744cdd69404b718cc2705756175cb82dd027ceff0','{"status":"graded","scores":{"vote":1.0,"distance":2.0},"mistakes":[["vote","Ties go to the nearest neighbour."]]}',1,'2027-01-02T08:22:09+00:00',0);
INSERT INTO "submissions" VALUES(3,'"essay.pdf"','essay.pdf','{"file":"essay.pdf"}','d','2a3dafccf7edd41b6e1c15f744cdd69404b718cc2705756175cb82dd027ceff0','{"status":"ungradable","cause":"It is a PDF."}',0,'2027-01-02T08:22:09+00:00',0);
CREATE TABLE work (
        submission INTEGER PRIMARY KEY REFERENCES submissions,
        result TEXT NOT NULL,
        notebook BLOB NOT NULL
    );
INSERT INTO "work" VALUES(1,'{"status":"graded","full":{"questions":[{"name":"vote","score":2.0,"possible":2,"cases":[{"name":"shape","hidden":false,"passed":true},{"name":"ties","hidden":true,"passed":true}]},{"name":"distance","score":2.0,"possible":2,"cases":[{"name":"shape","hidden":false,"passed":true},{"name":"ties","hidden":true,"passed":true}]}]},"public":{"questions":[{"name":"vote","score":1,"possible":1,"cases":[{"name":"shape","hidden":false,"passed":true}]},{"name":"distance","score":1,"possible":1,"cases":[{"name":"shape","hidden":false,"passed":true}]}]},"written":[{"question":"why","state":"answered","text":"Mass dominates.","cells":[1],"context":[0]}]}',X'28B52FFD20904D030032C6151A706975A0FF88A0614214FEC02FB9EA850BA08CA6C2600250852F5160F44DEDE56170B731E28FB24D0E69B9AC9A066EC99578A9D94463A1B2306FF3006049849E0372A807536F73B652DDE84C516C8160744D12A6BE08050045C83C084D74D5989AA279285E');
INSERT INTO "work" VALUES(2,'{"status":"graded","full":{"questions":[{"name":"vote","score":1.0,"possible":2,"cases":[{"name":"shape","hidden":false,"passed":true},{"name":"ties","hidden":true,"passed":false,"message":"Ties go to the nearest neighbour.","is_hint":true}]},{"name":"distance","score":2.0,"possible":2,"cases":[{"name":"shape","hidden":false,"passed":true},{"name":"ties","hidden":true,"passed":true}]}]},"public":{"questions":[{"name":"vote","score":1,"possible":1,"cases":[{"name":"shape","hidden":false,"passed":true}]},{"name":"distance","score":1,"possible":1,"cases":[{"name":"shape","hidden":false,"passed":true}]}]},"written":[{"question":"why","state":"answered","text":"Second try.","cells":[1],"context":[0]}]}',X'28B52FFD208C450300F285151B80B939D85B91EC3459837EA09115831D2943A839A99A4B1BB2A6014F60F43D14A68861DD68BC9F86ADD3D25483C56852B043313E63DDB24E6F7C00C028A29D430249E6B4DD7895346F74B5345B2018BD2589CA2F02050045C83C084D74D5989AA279285E');
INSERT INTO "work" VALUES(3,'{"status":"ungradable","cause":"It is a PDF.","full":{},"public":{}}',X'28B52FFD2000010000');
CREATE INDEX submissions_by_file ON submissions (file);
CREATE INDEX answers_by_digest ON answers (question, digest, mark);
CREATE INDEX marks_by_submission ON marks (submission);
CREATE INDEX overrides_by_submission ON overrides (submission);
COMMIT;
