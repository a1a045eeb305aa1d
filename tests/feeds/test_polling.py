import asyncio
import gzip
import time
from contextlib import aclosing
from email.utils import formatdate

import pytest

from benchmarks.harness import Reply, Site, rss
from feeds.article import Article
from feeds.errors import FeedError, RefusedError
from feeds.http import Feed, Fetcher
from feeds.pages import complete
from feeds.polling import DAY, HOUR, FeedState, health, next_poll, poll
from feeds.robots import Crawler

NOW = 1_700_000_000
STORY = {"title": "Orvane rises", "description": "It rose.", "guid": "1", "pubDate": formatdate(NOW - HOUR)}
FEED = rss([STORY])


def using(work, **limits):
    async def run():
        async with aclosing(Fetcher(**limits)) as fetcher:
            return await work(fetcher)

    return asyncio.run(run())


def polled(feed, state=None, now=NOW, **limits):
    feed = Feed(feed) if isinstance(feed, str) else feed
    return using(lambda fetcher: poll(fetcher, feed, state or FeedState(), now), **limits)


def test_a_second_poll_is_conditional_and_not_modified_is_a_success(site):
    validators = {"ETag": '"1"', "Last-Modified": formatdate(NOW - 60, usegmt=True)}
    state, articles = polled(url := site.serve("/feed", Reply(FEED, headers=validators)))
    site.serve("/feed", Reply(status=304))
    state, again = polled(url, state, NOW + 300)
    asked = site.visits[1].headers
    assert (asked["if-none-match"], asked["if-modified-since"]) == tuple(validators.values())
    assert (len(articles), again, health(state, NOW + 300)) == (1, [], "ok")


def test_a_last_modified_in_the_future_is_not_sent_back(site):
    url = site.serve("/feed", Reply(FEED, headers={"Last-Modified": formatdate(NOW + DAY, usegmt=True)}))
    polled(url, polled(url)[0], NOW + 300)
    assert "if-modified-since" not in site.visits[1].headers


def test_a_server_that_always_says_not_modified_is_asked_afresh_within_hours(site):
    url = site.serve("/feed", Reply(FEED, headers={"ETag": '"stuck"'}))
    polled(url, polled(url)[0], NOW + 2 * HOUR)
    assert "if-none-match" not in site.visits[1].headers


def test_an_etag_that_changes_alone_brings_no_articles(site):
    state, _ = polled(url := site.serve("/feed", Reply(FEED, headers={"ETag": '"1"'})))
    site.serve("/feed", Reply(FEED, headers={"ETag": '"2"'}))
    assert polled(url, state)[1] == []


def test_a_story_stays_itself_when_its_guid_changes_with_its_headline(site):
    state, [first] = polled(url := site.serve("/feed", FEED))
    site.serve("/feed", rss([STORY | {"title": "Orvane soars", "guid": "2"}]))
    _, [edited] = polled(url, state)
    assert (edited.id, edited.title) == (first.id, "Orvane soars")


def test_a_feed_that_answers_but_has_no_news_is_frozen(site):
    state, _ = polled(url := site.serve("/feed", FEED))
    state, _ = polled(url, state, NOW + 4 * DAY)
    assert health(state, NOW + 4 * DAY) == "frozen"


def test_failures_back_off_until_the_feed_is_dead_and_one_success_revives_it(site):
    url, state, waits = site.serve("/feed", Reply(status=500)), FeedState(), []
    for _ in range(5):
        state, _ = polled(url, state)
        waits.append(next_poll(state, NOW, every=60, chance=0) - NOW)
    assert (waits, health(state, NOW)) == ([60, 120, 240, 480, 960], "dead")
    site.serve("/feed", FEED)
    assert health(polled(url, state)[0], NOW) == "ok"


def test_jitter_only_brings_a_poll_forward():
    assert [next_poll(FeedState(polled=NOW), NOW, 100, chance) - NOW for chance in (0, 1)] == [100, 90]


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_obeyed(site, status):
    state, _ = polled(site.serve("/feed", Reply(status=status, headers={"Retry-After": "900"})))
    assert next_poll(state, NOW, every=60, chance=1) == NOW + 900


def test_a_host_that_refuses_two_feeds_as_too_many_is_left_alone(site):
    urls = [site.serve(f"/{name}", Reply(status=429)) for name in "abc"]

    async def in_turn(fetcher):
        return [(await poll(fetcher, Feed(url), FeedState(), NOW))[0] for url in urls]

    assert using(in_turn)[2].not_before > NOW
    assert site.paths == ["/a", "/b"]


def drip(request):
    Reply(headers={"Content-Length": "1000"})(request)
    for _ in range(100):
        request.wfile.write(b" ")
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (Reply(status=403), "user agent"),
        (Reply(status=304), "never sent"),
        (Reply("<html>Are you a robot?</html>"), "a web page"),
        (Reply(status=302, headers={"Location": "/feed"}), "redirects"),
        (Reply(status=302, headers={"Location": "file:///feed.xml"}), "web address"),
        (Reply(b" " * 200_000), "larger than"),
        (Reply(gzip.compress(b" " * 5_000_000), headers={"Content-Encoding": "gzip"}), "larger than"),
        (Reply(FEED, headers={"Content-Length": "9999"}), "broke down"),
    ],
)
def test_a_fault_is_recorded_with_its_cause(site, page, cause):
    state, articles = polled(site.serve("/feed", page), max_bytes=100_000)
    assert (state.failures, articles) == (1, [])
    assert cause in state.error


def test_the_deadline_is_for_the_whole_download(site):
    assert "within 0.3 s" in polled(site.serve("/feed", drip), timeout=0.3)[0].error


def test_credentials_go_to_the_feeds_own_server_and_no_further(site):
    with Site() as other:
        item = STORY | {"link": "https://news.example/a?id=1&key=sesame"}
        moved = Reply(status=302, headers={"Location": other.serve("/feed", rss([item]))})
        feed = Feed(site.serve("/feed", moved) + "?key=sesame", "ann", "sesame", {"X-Key": "sesame"})
        state, articles = polled(feed)
    assert {"authorization", "x-key"} <= site.visits[0].headers.keys()
    assert not {"authorization", "x-key"} & other.visits[0].headers.keys()
    assert articles[0].url == "https://news.example/a?id=1"
    assert "sesame" not in repr((feed, state, articles))


def crawl(url, feed):
    return using(lambda fetcher: Crawler(fetcher).get(url, Feed(feed)))


def test_a_link_cannot_lead_to_a_private_host_other_than_the_feeds(site):
    with Site() as private:
        elsewhere = private.serve("/page", "secret").replace("127.0.0.1", "localhost")
        for link in (elsewhere, site.serve("/hop", Reply(status=302, headers={"Location": elsewhere}))):
            with pytest.raises(RefusedError, match="private address"):
                crawl(link, site.url)
        assert private.visits == []


def test_robots_txt_is_obeyed_after_a_redirect_too(site):
    site.serve("/robots.txt", "User-agent: factwire\nDisallow: /closed")
    assert crawl(site.serve("/open", "text"), site.url).body == b"text"
    with pytest.raises(RefusedError, match=r"robots\.txt"):
        crawl(site.serve("/hop", Reply(status=302, headers={"Location": "/closed"})), site.url)
    assert "/closed" not in site.paths


def test_a_robots_txt_that_fails_allows_nothing(site):
    site.serve("/robots.txt", Reply(status=500))
    with pytest.raises(FeedError):
        crawl(site.serve("/page", "text"), site.url)
    assert site.paths == ["/robots.txt"]


TEASER = Article("1", "Orvane buys Quillbeck\n\nOrvane has agreed a deal.", "Orvane buys Quillbeck", teaser=True)
BODY = "Orvane has agreed a deal to buy Quillbeck, and expects it to close in spring, once regulators approve. " * 4


def page(body, head=""):
    return f"<html><head>{head}</head><body><nav>Menu</nav><article><p>{body}</p></article></body></html>".encode()


def test_a_page_completes_its_teaser():
    assert complete(TEASER, page(BODY)).text == f"Orvane buys Quillbeck\n\n{BODY.strip()}"


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (page(BODY, '<script type="application/ld+json">{"isAccessibleForFree": false}</script>'), "subscribers"),
        (page("We and our partners store cookies on your device, with your consent. " * 6), "not about"),
    ],
    ids=["paywall", "consent form"],
)
def test_a_page_that_is_not_ours_to_read_is_refused(html, cause):
    with pytest.raises(RefusedError, match=cause):
        complete(TEASER, html)
