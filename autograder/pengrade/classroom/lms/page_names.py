"""File names for feedback pages."""

import hashlib
import re
from pathlib import PurePosixPath

from pengrade.records import Handin


def page_name(handin: Handin) -> str:
    """A name that is safe on any file system, unique in a class, and kept on resubmission."""
    named = " ".join(f"{student.name} {student.id}" for student in handin.students).strip()
    words = re.findall(r"\w+", named or handin.file.removesuffix(PurePosixPath(handin.file).suffix))
    digest = hashlib.sha256(handin.identity.encode()).hexdigest()
    # Fifty characters of UTF-8 stay within the 255 bytes that file systems allow.
    return f"{'_'.join(words)[:50] or 'submission'}-{digest[:10]}.html"
