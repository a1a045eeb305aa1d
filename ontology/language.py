"""Find spaCy's English model, fetching it once if need be."""

import asyncio
import importlib.util
import tempfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from ontology.errors import InputError

DEFAULT_MODEL = "en_core_web_sm"
SERIES = "3.8"


def locate_model(model: str = DEFAULT_MODEL) -> str:
    """What to hand to `spacy.load`, given a folder or the name of one of spaCy's English models."""
    if Path(model).is_dir() or (model.isidentifier() and importlib.util.find_spec(model)):
        return model
    if not model.startswith("en_core_web_"):
        raise InputError(f"the spaCy model {model!r} is neither a folder nor an installed package")
    folder = user_cache_path("factwire") / f"{model}-{SERIES}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                _fetch(model, folder)
    return str(folder)


def _fetch(model: str, folder: Path) -> None:
    from rattler import Gateway
    from rattler.networking import Client
    from rattler.package_streaming import download_and_extract

    async def download(scratch: Path) -> None:
        gateway = Gateway(cache_dir=scratch / "index")
        found = await gateway.query(["conda-forge"], ["noarch"], [f"spacy-model-{model} {SERIES}.*"], recursive=False)
        record = max(found[0], key=lambda record: (record.version, record.build_number))
        await download_and_extract(Client.default_client(), record.url, scratch / "package", record.sha256)

    # The rename is atomic, so an interrupted download leaves no half model behind.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        try:
            asyncio.run(download(Path(scratch)))
            next(Path(scratch).glob("package/**/config.cfg")).parent.rename(folder)
        except Exception as error:  # rattler's errors share no base class
            raise InputError(
                f"cannot fetch the spaCy model {model} from conda-forge ({error}). "
                f"Check the network, install it with `python -m spacy download {model}`, or set `model` to its folder."
            ) from error
