from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from benchmarks.harness import rss
from feeds.errors import FeedError, RefusedError
from feeds.links import clean_link, is_public, public_address
from feeds.pages import parse_page
from feeds.parsing import parse_feed


def stories(document):
    return [item.article for item in parse_feed(document.encode() if isinstance(document, str) else document)]


def raw(item, prologue=""):
    media = 'xmlns:media="http://search.yahoo.com/mrss/"'
    return f'{prologue}<rss version="2.0" {media}><channel><title>Wire</title><item>{item}</item></channel></rss>'


@pytest.mark.parametrize(
    ("document", "found"), [("", "nothing"), ("<html><body>Access denied</body></html>", "a web page")]
)
def test_a_block_page_or_empty_body_is_an_error_and_not_an_empty_feed(document, found):
    with pytest.raises(FeedError, match=found):
        stories(document)


def test_a_body_that_names_a_file_is_not_opened(tmp_path):
    (tmp_path / "feed.xml").write_text(rss([{"title": "Private"}]))
    with pytest.raises(FeedError):
        stories(str(tmp_path / "feed.xml"))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("AT&T buys Orvane", "AT&T buys Orvane"),
        ("AT&amp;amp;T buys Orvane", "AT&T buys Orvane"),
        ("Orvane&nbsp;&pound;5", "Orvane £5"),
        ("Orvane &#xD800;&#99999999;", "Orvane \ufffd\ufffd"),
        ("Orvane\x01 rises", "Orvane rises"),
        ("<![CDATA[<b>Orvane</b> rises]]>", "Orvane rises"),
    ],
)
def test_a_title_comes_out_as_its_author_meant_it(written, meant):
    assert stories(raw(f"<title>{written}</title>"))[0].title == meant


def test_declared_entities_are_not_expanded():
    prologue = f'<?xml version="1.0"?>\n<!DOCTYPE rss [\n<!ENTITY a "{"x" * 10_000}">\n]>\n'
    assert len(stories(raw(f"<title>{'&a;' * 1000}</title>", prologue))[0].text) < 10_000


@pytest.mark.parametrize(("zone", "hour"), [("GMT", 12), ("BST", 11), ("CEST", 10), ("EDT", 16), ("+0530", 6)])
def test_a_date_keeps_its_time_zone(zone, hour):
    [story] = stories(rss([{"title": "News", "pubDate": f"Tue, 02 Jul 2024 12:00:00 {zone}"}]))
    assert story.published.hour == hour


def test_an_atom_entry_may_be_dated_by_its_update_alone():
    entry = "<entry><title>News</title><updated>2024-07-02T12:00:00Z</updated></entry>"
    [story] = stories(f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>')
    assert story.published == datetime(2024, 7, 2, 12, tzinfo=UTC)


def test_a_photo_caption_is_not_the_story_and_tags_name_companies_and_people():
    keywords = "http://www.nytimes.com/namespaces/keywords"
    [story] = stories(
        raw(
            "<title>Orvane Rises</title><description>It rose.</description>"
            "<media:description>The head office of Orvane, seen from the river at dusk.</media:description>"
            f'<category domain="{keywords}/nyt_per">Okonjo, Daniel Jr</category>'
            f'<category domain="{keywords}/nyt_org">Orvane Systems Inc</category>'
            f'<category domain="{keywords}/des">Computers</category>'
        )
    )
    assert story.text == "Orvane Rises\n\nIt rose."
    assert story.tags == (("Daniel Okonjo Jr", "Person"), ("Orvane Systems Inc", "Organisation"))


def test_an_aggregator_gives_the_headline_without_the_publisher():
    item = {"title": "Orvane rises - Wire", "description": '<a href="x">Orvane rises</a> <font>Wire</font>'}
    [story] = stories(rss([item | {"link": "https://news.example/1"}]))
    assert (story.text, story.teaser) == ("Orvane rises", False)


def test_one_guid_or_link_on_all_items_does_not_make_them_one_story():
    items = [{"title": title, "guid": "same", "link": "https://news.example/latest"} for title in "ABC"]
    assert len({story.id for story in stories(rss(items))}) == 3


def test_a_story_is_the_same_under_tracking_parameters_and_a_new_guid():
    first = {"title": "A", "guid": "a", "link": "https://www.news.example/a?utm_source=rss#top"}
    second = {"title": "B", "guid": "b", "link": "http://news.example/a/"}
    assert stories(rss([first]))[0].id == stories(rss([second]))[0].id


def test_a_feed_that_was_cut_short_gives_only_its_whole_stories():
    document = rss([{"title": "A", "description": "Whole."}, {"title": "B", "description": "It earned $12 million."}])
    assert [story.title for story in stories(document[: document.index(" million")])] == ["A"]


@pytest.mark.parametrize("link", ["file:///notes.txt", "javascript:void(0)", "ftp://news.example/a", "http://[", ""])
def test_a_link_that_is_no_web_address_is_dropped(link):
    [story] = stories(rss([{"title": "A", "link": link}]))
    assert (story.url, story.teaser) == (None, False)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(max_size=30))
def test_a_clean_link_is_always_an_iri(tail):
    link = clean_link(f"https://news.example/{tail}")
    assert link is None or NamedNode(link).value == link


def test_the_public_address_of_a_feed_has_no_credential():
    address = public_address("https://ann:sesame@news.example/feed?topic=deals&api_key=sesame")
    assert "sesame" not in address
    assert address.startswith("https://news.example/feed?topic=deals&api_key=hidden-")


@pytest.mark.parametrize("address", ["127.0.0.2", "10.1.2.3", "192.168.0.1", "100.64.0.1", "::1", "::ffff:10.0.0.1"])
def test_private_addresses_are_known_in_each_spelling(address):
    assert not is_public(address)


def test_an_endless_character_reference_costs_no_story():
    item = f"<item><title>Head</title><description><![CDATA[Body&#{'9' * 5000};.]]></description></item>"
    [found] = parse_feed(f'<rss version="2.0"><channel>{item}</channel></rss>'.encode())
    assert found.article.text == "Head\n\nBody."


def test_a_page_that_trips_the_parser_is_refused(monkeypatch):
    monkeypatch.setattr("trafilatura.bare_extraction", None)
    with pytest.raises(RefusedError, match="cannot be parsed"):
        parse_page(b"<html></html>")
