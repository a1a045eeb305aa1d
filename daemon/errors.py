"""Errors in plain words."""

import errno


def describe(error: BaseException) -> str:
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    where = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"{where}the disk is full. Free some space: nothing stored is lost."
    return f"{where}{error.strerror}"
