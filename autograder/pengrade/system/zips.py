"""Write a zip whose bytes depend on its members alone."""

import io
import stat
import zipfile
from collections.abc import Collection

_UNIX = 3


def zip_bytes(members: dict[str, bytes], executable: Collection[str] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(members):
            # With no date given, each member carries the earliest that a zip can hold.
            info = zipfile.ZipInfo(name)
            info.create_system = _UNIX
            info.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            archive.writestr(info, members[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
