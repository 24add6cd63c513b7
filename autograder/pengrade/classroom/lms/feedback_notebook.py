"""A notebook that shows a feedback page, for an LMS that hands it back as an .ipynb file."""

import msgspec


def notebook_showing(page: str) -> bytes:
    output = {"output_type": "display_data", "data": {"text/html": page}, "metadata": {}}
    cell = {
        "cell_type": "code",
        "id": "feedback",
        "metadata": {"editable": False},
        "source": "# Your feedback is below. Running this cell would clear it.",
        "execution_count": None,
        "outputs": [output],
    }
    # Without a kernel's name, Jupyter would open on a dialog.
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.encode(notebook)
