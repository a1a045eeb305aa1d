from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from feeds.article import Article
from store.archive import Archive

MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
STORY = Article(
    "a",
    "Head\n\nBody.",
    "Head",
    "http://n.example/a",
    MONDAY,
    "http://n.example/rss",
    (("Orlo", "Organisation"),),
    label=7,
)
TEASER = replace(STORY, text="Head\n\nBo...", teaser=True)


@pytest.fixture
def archive(tmp_path):
    opened = Archive(tmp_path / "articles.db")
    yield opened
    opened.database.close()


def waiting(archive, **options):
    return [queued.article for queued in archive.pending(99, **options)]


def test_an_article_comes_back_as_it_went_in_and_is_stored_once(archive):
    assert archive.is_new(STORY)
    assert (archive.add([STORY, STORY]), archive.add([STORY]), archive.is_new(STORY)) == (1, 0, False)
    assert waiting(archive) == [STORY]
    assert archive.pending(1)[0].source.known == STORY.tags
    assert waiting(archive, skip=["a"]) == []


@pytest.mark.parametrize("step", [1, -1])
def test_of_two_copies_the_first_published_is_kept_in_any_order(archive, step):
    copy = replace(STORY, id="0", text="Head\r\n\r\nBody.\n", published=MONDAY + timedelta(days=1))
    assert archive.add([STORY, copy][::step]) == 1
    assert waiting(archive) == [STORY]


def test_an_edit_replaces_the_story_and_the_old_version_cannot_come_back(archive):
    edited = replace(STORY, text="Head\n\nBetter body.")
    assert [archive.add([version]) for version in (STORY, edited, STORY)] == [1, 1, 0]
    assert waiting(archive) == [edited]


def test_a_teaser_gives_way_to_its_page_and_never_replaces_it(archive):
    archive.add([TEASER])
    assert archive.teasers(9) == [TEASER]
    archive.expand("a", STORY.text)
    assert (archive.teasers(9), waiting(archive)) == ([], [STORY])
    archive.add([replace(TEASER, text="New head\n\nBo...")])
    assert [article.text for article in archive.teasers(9)] == [STORY.text]
    archive.expand("a", None)
    assert (archive.teasers(9), archive.article("a")) == ([], STORY)


def test_a_date_in_the_future_becomes_now(archive):
    archive.add([replace(STORY, published=datetime(2999, 1, 1, tzinfo=UTC))])
    assert archive.article("a").published <= datetime.now(UTC)


def test_an_article_that_keeps_failing_waits_its_turn_and_is_then_set_aside(archive):
    other = replace(STORY, id="b", text="Other")
    archive.add([STORY, other])
    assert not archive.fail("a", "boom")
    assert waiting(archive) == [other, STORY]
    assert [archive.fail("a", "boom") for _ in range(2)] == [False, True]
    assert [(item.article, item.error) for item in archive.set_aside()] == [(STORY, "boom")]
    assert (waiting(archive), archive.sizes()) == ([other], (2, 1, 1))
    assert (archive.retry(), len(waiting(archive))) == (1, 2)


def test_small_state_is_kept_by_key(archive):
    archive.remember("feed:a", {"etag": "x"})
    archive.remember("other", 1)
    assert archive.recall_all("feed:") == {"feed:a": {"etag": "x"}}
    assert (archive.recall("feed:b"), archive.recall("other")) == (None, 1)
