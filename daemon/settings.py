"""Settings. An option outranks a FACTWIRE_* variable, which outranks factwire.toml."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from daemon.home import Home
from feeds.links import clean_link
from learners.settings import Algorithm, Learning
from ontology.errors import InputError
from ontology.language import DEFAULT_MODEL
from ontology.text import read_text

PREFIX = "FACTWIRE_"
UNITS = {"": 1, "s": 1, "m": 60, "h": 3_600, "d": 86_400}


def _seconds(value: object) -> float:
    parts = re.fullmatch(r"(\d{1,7}(?:\.\d+)?) ?(?:(s)(?:ec)?|(m)(?:in)?|(h)|(d))?", str(value).strip().lower())
    if not parts or not float(parts[1]):
        raise ValueError("expected a length of time, such as 30s, 5m, 2h or 1d")
    return float(parts[1]) * UNITS["".join(filter(None, parts.groups()[1:]))]


def _web_address(url: str) -> str:
    if not clean_link(url):
        raise ValueError("expected an address that starts with http:// or https://")
    return url.strip()


def _schedule(schedule: str) -> str:
    from daemon.jobs.cron import cron_trigger

    cron_trigger(schedule)
    return schedule


Cron = Annotated[str, AfterValidator(_schedule)]
Duration = Annotated[float, BeforeValidator(_seconds)]
LogLevel = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(lambda level: str(level).lower())]
WebAddress = Annotated[str, AfterValidator(_web_address)]


class FeedSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    url: WebAddress = Field(repr=False)
    every: Duration | None = None
    fetch: bool = True
    username: str = Field(default="", repr=False)
    password: str = Field(default="", repr=False)
    headers: dict[str, str] = Field(default={}, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _from_address(cls, value: object) -> object:
        return {"url": value} if isinstance(value, str) else value


NYT = "https://rss.nytimes.com/services/xml/rss/nyt"
DEFAULT_FEEDS = (
    # The Times keeps its pages for subscribers, and Google's links lead to no article.
    *(FeedSettings(url=f"{NYT}/{section}.xml", fetch=False) for section in ("Business", "Technology", "Dealbook")),
    FeedSettings(
        url="https://news.google.com/rss/search?q=when:24h+site:reuters.com&hl=en-US&gl=US&ceid=US:en", fetch=False
    ),
    FeedSettings(url="https://feeds.bbci.co.uk/news/business/rss.xml"),
    FeedSettings(url="https://www.theguardian.com/uk/business/rss"),
    FeedSettings(url="https://www.prnewswire.com/rss/news-releases-list.rss"),
)


def _written(default: object, description: str) -> Any:
    """A default as the file would spell it, which is how `init` shows it."""
    return Field(default, description=description)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, extra="forbid", frozen=True)

    poll_every: Duration = _written("5m", description="How often to poll a feed that has no `every` of its own.")
    fetch: bool = Field(True, description="Fetch an item's page when the feed gives only a teaser.")
    user_agent: str = Field(
        "factwire/0.1 (feed reader)", pattern=r"^[!-~][ -~]*$", description="How we name ourselves to publishers."
    )
    request_timeout: Duration = _written("30s", description="The deadline for a whole download, redirects included.")
    max_download: int = Field(10_000_000, gt=0, description="The largest feed or page, in bytes once unpacked.")
    requests_per_host: int = Field(3, gt=0, description="How many requests one server gets in two seconds.")

    model: str = Field(DEFAULT_MODEL, description="The spaCy model: a name or a folder.")
    jobs: int = Field(1, gt=0, description="How many processes read articles for the daemon.")
    auto_reextract: bool = Field(True, description="Read the stored articles again when the rules or ontology change.")

    host: str = Field("127.0.0.1", description="The address to listen on. Beyond loopback, reading needs the token.")
    port: int = Field(7878, ge=0, le=65_535, description="The port to listen on; 0 picks a free one.")
    public_url: WebAddress | None = Field(None, description="The address that browsers use, behind a reverse proxy.")
    public_read: bool = Field(False, description="Let anyone who can reach the port read without the token.")
    query_timeout: Duration = _written("30s", description="The time limit of a SPARQL query.")
    query_memory: int = Field(1024, ge=128, description="The memory limit of a SPARQL query, in MB.")

    log_level: LogLevel = Field("info", description="debug, info, warning or error.")

    auto_retrain: bool = Field(True, description="Retrain on the schedule, when training/ has something new.")
    retrain_schedule: Cron = Field("@hourly", description='When: cron in local time, such as "0 3 * * *".')
    retrain_algorithms: dict[str, Algorithm] = Field({}, description='For single relations: { hasCEO = "ga" }.')
    learning: Learning = _written({}, description='How to learn rules, such as { algorithm = "pso", population = 20 }.')
    feeds: tuple[FeedSettings, ...] = Field(DEFAULT_FEEDS, description="The feeds to poll.")

    @property
    def public_host(self) -> str:
        return urlsplit(self.public_url or "").netloc


def read_toml(home: Home) -> dict[str, Any]:
    if not home.settings_file.exists():
        return {}
    try:
        return tomllib.loads(read_text(home.settings_file))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{home.settings_file} is not valid TOML: {error}. A setting reads name = "text".') from error


def load_settings(home: Home, options: Mapping[str, object] | None = None) -> Settings:
    """`options` come from the command line, where None means not given."""
    try:
        environment = EnvSettingsSource(Settings)()
    except SettingsError as error:
        variable = str(error).split('"')[1].upper()
        raise InputError(f'{PREFIX}{variable} must be JSON: a list as ["a", "b"], a table as {{"a": "b"}}') from error
    variables = {name.removeprefix(PREFIX).lower() for name in os.environ if name.startswith(PREFIX)} - {"home"}
    environment |= dict.fromkeys(variables - Settings.model_fields.keys())
    given = {name: value for name, value in (options or {}).items() if value is not None}
    try:
        return Settings.model_validate(read_toml(home) | environment | given)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            name = problem["loc"][0]
            source = (
                "on the command line"
                if name in given
                else f"in {PREFIX}{str(name).upper()}"
                if name in environment
                else f"in {home.settings_file}"
            )
            problems.append(f"{source}, {_explain(problem)}")
        raise InputError("\n".join(problems)) from None


def _explain(problem: Mapping[str, Any]) -> str:
    """Never quotes the value, which may be a password."""
    place = " ".join(f"number {part + 1}" if isinstance(part, int) else part for part in problem["loc"])
    if problem["type"] != "extra_forbidden":
        return f"`{place}`: {problem['msg'].removeprefix('Value error, ')}"
    name, in_feed = problem["loc"][-1], len(problem["loc"]) > 1
    if in_feed and name in Settings.model_fields:
        return f"`{place}` is not a feed's setting: move it above the first [[feeds]]"
    names: Iterable[str] = FeedSettings.model_fields if in_feed else Settings.model_fields
    close = difflib.get_close_matches(name.lower(), names, n=1)
    return f"`{place}` is not a setting: " + (f"did you mean `{close[0]}`?" if close else f"use {', '.join(names)}")
