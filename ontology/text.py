"""Read a file that a person saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from ontology.errors import InputError

# What editors save English in. A wider choice makes short files come out in an exotic code page.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path) -> str:
    try:
        match = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1.0).best()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if match is None:
        raise InputError(f"{path} is not text: save it as UTF-8")
    return str(match)
