"""Write factwire.toml."""

import json
import tomllib
from collections.abc import Iterable

from daemon.home import Home, write_private
from daemon.settings import DEFAULT_FEEDS, FeedSettings, Settings, load_settings, read_toml
from feeds.links import clean_link
from ontology.errors import InputError
from ontology.text import read_text

FEEDS_HELP = """\
# The feeds to poll: one [[feeds]] table each, after all other settings. Beside `url`, a feed may have
#   every = "15m", fetch = false, username = "...", password = "...", headers = { X-Api-Key = "..." }
"""


def _tables(feeds: Iterable[FeedSettings]) -> str:
    return "".join(
        f"\n[[feeds]]\nurl = {json.dumps(feed.url, ensure_ascii=False)}\n" + ("" if feed.fetch else "fetch = false\n")
        for feed in feeds
    )


def _template(feeds: Iterable[FeedSettings]) -> str:
    entries = [
        f"# {field.description}\n# {name} = {json.dumps('' if field.default is None else field.default)}\n\n"
        for name, field in Settings.model_fields.items()
        if name != "feeds"
    ]
    return f"# factwire's settings. Each is shown with its default.\n\n{''.join(entries)}{FEEDS_HELP}{_tables(feeds)}"


def write_defaults(home: Home) -> None:
    if home.settings_file.exists():
        raise InputError(f"{home.settings_file} exists already: edit it, or delete it to start again")
    home.create()
    write_private(home.settings_file, _template(DEFAULT_FEEDS))


def add_feeds(home: Home, urls: list[str]) -> tuple[int, int]:
    """Append the web addresses that the file lacks, keeping its comments. Counts those added, and those not valid."""
    listed = {feed.url for feed in load_settings(home).feeds} if read_toml(home).get("feeds") else set()
    valid = [url.strip() for url in urls if clean_link(url)]
    new = [FeedSettings(url=url) for url in dict.fromkeys(valid) if url not in listed]
    if not new:
        return 0, len(urls) - len(valid)
    text = (read_text(home.settings_file) if home.settings_file.exists() else _template(())) + _tables(new)
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise InputError(f"{home.settings_file} has `feeds = [...]`: write them as [[feeds]] tables first") from None
    home.create()
    write_private(home.settings_file, text)
    return len(new), len(urls) - len(valid)
