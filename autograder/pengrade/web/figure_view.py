"""Students' plotly figures, drawn in a sandbox that reaches neither the page nor the network."""

import json
from importlib.resources import files

from flask import Blueprint, Response, abort, render_template, request, send_file

from pengrade.web.saved_notebook import SavedNotebook
from pengrade.web.visit import attempt, gradebook

routes = Blueprint("figures", __name__, url_prefix="/figures")


@routes.get("/frame")
def frame() -> Response:
    # plotly.js writes its own styles, and compiles code for its WebGL traces.
    policy = (
        f"sandbox allow-scripts; default-src 'none'; script-src {request.host_url} 'unsafe-eval'; "
        "style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; frame-ancestors 'self'"
    )
    return Response(render_template("frame.html"), headers={"Content-Security-Policy": policy})


@routes.get("/plotly.min.js")
def plotly_js() -> Response:
    return send_file(str(files("plotly") / "package_data" / "plotly.min.js"), max_age=3600)


@routes.get("/<int:number>/<int:cell>/<int:output>")
def figure(number: int, cell: int, output: int) -> Response:
    outputs = SavedNotebook(gradebook().notebook(attempt(number).id)).outputs(cell)
    if output >= len(outputs) or outputs[output].kind != "figure":
        abort(404, "There is no such figure.")
    return Response(json.dumps(outputs[output].content), mimetype="application/json")
