"""A notebook that shows a feedback page, for an LMS that hands it back as an .ipynb file."""

import msgspec


def notebook_showing(page: str) -> bytes:
    # Jupyter strips an untrusted notebook's styles, and a trusted one's would restyle all of it.
    content = page[page.index("<main>") + len("<main>") : page.rindex("</main>")]
    # MathJax skips this class, so that a student's "$5 or $6" stays as they wrote it.
    html = f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'
    output = {"output_type": "display_data", "data": {"text/html": html}, "metadata": {}}
    cell = {
        "cell_type": "code",
        "id": "feedback",
        "metadata": {"editable": False, "jupyter": {"source_hidden": True}},
        "source": "# Your feedback is below. Running this cell would clear it.",
        "execution_count": None,
        "outputs": [output],
    }
    # Without a kernel's name, Jupyter would open on a dialog.
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.encode(notebook)
