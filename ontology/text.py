"""Read a file that a person saved."""

from json import detect_encoding
from pathlib import Path

from ontology.errors import InputError


def read_text(path: Path) -> str:
    """UTF-8 or UTF-16. A guess at any other encoding can be wrong without a sign, as in "Â£5"."""
    try:
        data = path.read_bytes()
        return data.decode(detect_encoding(data))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8 text: save the file as UTF-8") from error
