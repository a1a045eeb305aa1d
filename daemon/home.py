"""Where things are in the data folder."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from ontology.errors import InputError


@dataclass(frozen=True, slots=True)
class Home:
    root: Path

    @classmethod
    def at(cls, folder: Path | None) -> "Home":
        root = (folder or user_data_path("factwire")).expanduser().resolve()
        if root.exists() and not root.is_dir():
            raise InputError(f"{root} is a file: --home takes a folder")
        return cls(root)

    @classmethod
    def existing(cls, folder: Path | None) -> "Home":
        """For reading: a mistyped folder must not pass for an empty store."""
        home = cls.at(folder)
        if folder and not home.root.exists():
            raise InputError(f"there is no home folder at {home.root}: check --home, or ingest articles there first")
        return home

    @property
    def settings_file(self) -> Path:
        return self.root / "factwire.toml"

    @property
    def ontology(self) -> Path:
        return self.root / "ontology"

    @property
    def training(self) -> Path:
        return self.root / "training"

    @property
    def rules(self) -> Path:
        return self.root / "rules"

    @property
    def run(self) -> Path:
        """The lock, the socket and the token: for the owner's eyes only, and no part of a backup."""
        return self.root / "run"

    def create(self) -> None:
        for folder in (self.root, self.run):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.ontology, self.training):
            folder.mkdir(exist_ok=True)

    def token(self) -> str:
        """It lasts until its file is deleted, so that browsers stay signed in over a restart."""
        file = self.run / "token"
        if not file.exists() or not file.read_text().strip():
            write_private(file, secrets.token_urlsafe(32))
        return file.read_text().strip()


def write_private(file: Path, text: str) -> None:
    """Replace `file` in one step, readable by its owner alone."""
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    draft.touch(mode=0o600)
    with draft.open("w", encoding="utf-8") as out:
        out.write(text)
        out.flush()
        os.fsync(out.fileno())  # or a power cut may leave the name on an empty file
    draft.replace(file)
