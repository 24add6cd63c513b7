"""Rank the same class with copydetect and with Dolos, each given the handout as its template.

Both get just the code answers' cells, as a script. Each is tried with several lengths of match,
and with each of its measures. The first setting is the tool's default.
"""

import json
import shutil

from pengrade.system.files import write_files
from tests.helpers.commands import run

_COPYDETECT = """
import json, pathlib, sys
from copydetect import CopyDetector
found = {}
for k in (25, 15, 40):
    tool = CopyDetector([sys.argv[1] + "/class"], boilerplate_dirs=[sys.argv[1] + "/handout"],
                        extensions=["py"], noise_t=k, guarantee_t=k, silent=True)
    tool.run()
    names = [pathlib.Path(file).stem for file in tool.test_files]
    places = {file: place for place, file in enumerate(tool.ref_files)}
    for i, first in enumerate(tool.test_files):
        for second, name in zip(tool.test_files[:i], names):
            shares = tool.similarity_matrix[i, places[second]].tolist()
            tokens = int(tool.token_overlap_matrix[i, places[second]])
            for measure, score in {"greater share": max(shares), "lesser share": min(shares),
                                   "tokens": tokens}.items():
                flagged = max(shares) >= tool.conf.display_t
                found.setdefault(f"k={k}, {measure}", []).append((names[i], name, score, flagged))
print(json.dumps(found))
"""
# Dolos's library flags nothing by itself.
_DOLOS = """
import { Dolos } from "@dodona/dolos-lib";
import { readdirSync } from "node:fs";
import { basename } from "node:path";
const folder = process.argv[1], found = {};
const files = readdirSync(`${folder}/class`).map((name) => `${folder}/class/${name}`);
for (const [k, w, most] of [[23, 17, 1], [12, 4, 1], [23, 4, 0.1], [12, 4, 0.1]]) {
  const options = { language: "python", kgramLength: k, kgramsInWindow: w };
  if (most < 1) options.maxFingerprintPercentage = most;
  const report = await new Dolos(options).analyzePaths(files, `${folder}/handout/handout.py`);
  for (const pair of report.allPairs()) {
    const names = [pair.leftFile, pair.rightFile].map((file) => basename(file.path, ".py"));
    for (const measure of ["similarity", "overlap", "longest"]) {
      const setting = `k=${k}, w=${w}, most=${most}, ${measure}`;
      (found[setting] ??= []).push([...names, pair[measure] || 0, false]);
    }
  }
}
console.log(JSON.stringify(found));
"""


def script_of(notebook):
    cells = (cell for cell in json.loads(notebook)["cells"] if cell["id"].endswith("-answer"))
    return "\n\n".join("".join(cell["source"]) for cell in cells).encode() + b"\n"


def rankings(options, folder, handout, notebooks):
    """For each tool that `options` locates: by setting, each pair's names, score and flag."""
    shutil.rmtree(folder, ignore_errors=True)
    files = {f"class/{name}.py": script_of(text) for name, text in notebooks.items()}
    write_files(folder, {**files, "handout/handout.py": script_of(handout)})
    if options.copydetect:
        yield "copydetect", json.loads(run(options.copydetect, "-c", _COPYDETECT, folder))
    if options.dolos:
        command = ["node", "--input-type=module", "-e", _DOLOS, folder.resolve()]
        yield "Dolos", json.loads(run(*command, cwd=options.dolos))
