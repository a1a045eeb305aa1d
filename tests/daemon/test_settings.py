import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from typer.main import get_command

from daemon.cli import app
from daemon.home import Home
from daemon.jobs.cron import cron_trigger
from daemon.settings import FeedSettings, Settings, load_settings
from ontology.errors import InputError

DOCS = Path(__file__).parents[2] / "docs"


def settings_from(home, text, encoding="utf-8", **options):
    home.mkdir(exist_ok=True)
    (home / "factwire.toml").write_text(text, encoding=encoding)
    return load_settings(Home(home), options)


def test_init_writes_the_defaults_and_never_overwrites(cli, home):
    assert (cli("init").code, cli("init").code) == (0, 1)
    written = (home / "factwire.toml").read_text()
    uncommented = re.sub(r"^# (?=\w+ = )(?!public_url)", "", written, flags=re.MULTILINE)
    assert load_settings(Home(home)) == settings_from(home, uncommented) == Settings()


def test_an_option_outranks_a_variable_which_outranks_the_file(home, monkeypatch):
    monkeypatch.setenv("FACTWIRE_PORT", "2")
    monkeypatch.setenv("FACTWIRE_JOBS", "2")
    settings = settings_from(home, 'port = 1\njobs = 1\npoll_every = "2h"', port=3)
    assert (settings.port, settings.jobs, settings.poll_every) == (3, 2, 7200)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_may_be_saved_on_windows(home, encoding):
    assert settings_from(home, "# für später\r\n\r\nport = 1\r\n", encoding).port == 1


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('pol_every = "5m"', "did you mean `poll_every`"),
        ("poll_every = 5m", "not valid TOML"),
        ('poll_every = "often"', "such as 30s"),
        ('retrain_schedule = "nightly"', "five fields"),
        ('[[feeds]]\nurl = "https://news.example/"\nport = 1', "move it above"),
        ('[[feeds]]\nurl = "https://news.example/"\npasword = "sesame"', "did you mean `password`"),
        ('[learning]\nalgoritm = "ga"', "did you mean `algorithm`"),
    ],
)
def test_a_mistyped_setting_is_named_with_its_fix(home, text, advice):
    with pytest.raises(InputError, match=advice) as error:
        settings_from(home, text)
    assert "sesame" not in str(error.value)


def test_the_log_level_may_be_in_capitals(home):
    assert settings_from(home, 'log_level = "DEBUG"').log_level == "debug"


def test_a_variable_that_is_not_json_is_named(home, monkeypatch):
    monkeypatch.setenv("FACTWIRE_RETRAIN_ALGORITHMS", "aco")
    with pytest.raises(InputError, match="FACTWIRE_RETRAIN_ALGORITHMS must be JSON"):
        settings_from(home, "")


def test_opml_adds_each_feed_once_and_keeps_the_file(cli, home, tmp_path):
    settings_from(home, "# mine\nport = 1\n")
    (tmp_path / "a.opml").write_text('<opml><body><outline xmlUrl="https://a.example/?q=&quot;x&quot;"/></body></opml>')
    assert [cli("feeds", "import", tmp_path / "a.opml").out[0] for _ in range(2)] == ["1", "0"]
    assert [feed.url for feed in load_settings(Home(home)).feeds] == ['https://a.example/?q="x"']
    assert (home / "factwire.toml").read_text().startswith("# mine\nport = 1\n")


@pytest.mark.parametrize(
    ("schedule", "days"),
    [
        ("0 3 * * 1-5", [1, 2, 3, 4, 5, 8]),
        ("0 3 * * 0", [7, 14]),
        ("0 3 * * 7", [7, 14]),
        ("0 3 * * Fri-Sun", [5, 6, 7, 12]),
        ("0 3 2 * sun", [2, 7, 14]),
        ("@daily", [1, 2, 3]),
    ],
)
def test_cron_has_its_standard_meaning(schedule, days):
    trigger, now, fired = cron_trigger(schedule, UTC), datetime(2024, 1, 1, tzinfo=UTC), []  # a Monday
    for _ in days:
        fired.append(trigger.get_next_fire_time(fired[-1] if fired else None, now))
        now = fired[-1].replace(minute=1)
    assert [moment.day for moment in fired] == days


def commands(command, name="factwire"):
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def test_every_command_and_option_is_in_the_manual():
    manual = (DOCS / "commands.md").read_text()
    for name, command in commands(get_command(app)):
        assert f"`{name}" in manual
        for option in (option for parameter in command.params for option in parameter.opts if option[:2] == "--"):
            assert re.search(rf"{option}\b", manual), f"{name} {option}"


def test_every_setting_is_in_the_manual():
    manual = (DOCS / "settings.md").read_text()
    assert [name for name in (*Settings.model_fields, *FeedSettings.model_fields) if f"`{name}`" not in manual] == []
