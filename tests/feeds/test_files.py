import gzip
import json

import pytest

from benchmarks.harness import rss
from feeds.errors import FeedError
from feeds.files import list_files, read_file
from feeds.opml import read_opml

TEXT = "Orvane’s year\n\nOrvane Systems earned £5 million."
LINE = json.dumps({"id": 7, "text": TEXT, "published": "2024-01-31"}, ensure_ascii=False)


def read(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    return list(read_file(tmp_path / name))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", " \r\n"])
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, newline):
    [article] = read(tmp_path, "a.txt", f"\n{TEXT}\n".replace("\n", newline).encode(encoding))
    assert (article.text, article.title) == (TEXT, "Orvane’s year")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_are_the_same_however_they_were_saved(tmp_path, encoding):
    [article] = read(tmp_path, "a.jsonl", f"\r\n{LINE}\r\n\r\n".encode(encoding))
    assert (article.label, article.text, article.published.day) == (7, TEXT, 31)


@pytest.mark.parametrize("whole", [[json.loads(LINE)], json.loads(LINE)])
def test_indented_json_is_as_good_as_json_lines(tmp_path, whole):
    assert read(tmp_path, "a.json", json.dumps(whole, indent=2).encode()) == read(tmp_path, "a.jsonl", LINE.encode())


@pytest.mark.parametrize("day", ["2024/01/31", "31 Jan 2024", "January 31, 2024", "2024-01-31T00:00:00Z"])
def test_a_date_may_be_written_in_any_way_that_has_one_meaning(tmp_path, day):
    assert read(tmp_path, "a.jsonl", LINE.replace("2024-01-31", day).encode()) == read(tmp_path, "a", LINE.encode())


def test_a_compressed_file_is_read_as_what_it_holds(tmp_path):
    assert read(tmp_path, "a.jsonl.gz", gzip.compress(LINE.encode())) == read(tmp_path, "a.jsonl", LINE.encode())


@pytest.mark.parametrize(
    ("line", "cause"),
    [("{oops", "not JSON"), ('{"body": "x"}', '"text"'), ('{"text": "x", "published": "01/02/2024"}', "2024-01-31")],
)
def test_a_bad_line_is_named_and_costs_only_itself(tmp_path, line, cause):
    first, error, last = read(tmp_path, "a.jsonl", f"{LINE}\n{line}\n{LINE}".encode())
    assert first == last
    assert "line 2" in str(error)
    assert cause in str(error)


@pytest.mark.parametrize(("name", "data"), [("a.txt", b""), ("a.txt", b"%PDF-1.7\n"), ("a.jsonl.xz", b"not xz")])
def test_a_file_without_articles_is_an_error_that_names_it(tmp_path, name, data):
    [error] = read(tmp_path, name, data)
    assert isinstance(error, FeedError)
    assert name in str(error)


def test_a_saved_feed_never_asks_for_its_pages(tmp_path):
    [article] = read(tmp_path, "saved", rss([{"title": "A", "link": "https://news.example/a"}]).encode())
    assert (article.title, article.teaser) == ("A", False)


def test_a_folder_gives_the_files_that_can_hold_articles(tmp_path):
    for name in ("a.txt", "deep/b.JSONL.gz", "photo.png", ".git/c.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [file.name for file in list_files(tmp_path)] == ["a.txt", "b.JSONL.gz"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_opml_gives_each_feed_once_from_any_folder_and_despite_bare_ampersands(tmp_path, encoding):
    outlines = '<outline xmlUrl="https://a.example/é?x=1&region=2&amp;y=3"/>' * 2
    opml = f'<opml><body><outline text="M&A">{outlines}</outline><outline xmlUrl="https://b.example/"/></body></opml>'
    (tmp_path / "feeds.opml").write_text(opml, encoding=encoding)
    assert read_opml(tmp_path / "feeds.opml") == ["https://a.example/é?x=1&region=2&y=3", "https://b.example/"]
