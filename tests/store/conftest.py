import pytest

from store.store import Store
from tests.store.news import WORLD, small_ontology, tell


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "home", small_ontology()) as opened:
        yield opened


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A populated store, for tests that only read."""
    with Store(tmp_path_factory.mktemp("world"), small_ontology()) as opened:
        tell(opened, *WORLD)
        yield opened
