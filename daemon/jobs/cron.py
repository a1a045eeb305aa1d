"""Cron schedules with their standard meaning, which APScheduler's `from_crontab` does not give them."""

import re
from datetime import tzinfo

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.interval import IntervalTrigger

DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def cron_trigger(schedule: str, zone: tzinfo | None = None) -> BaseTrigger:
    """In `zone`, or else in local time. A schedule that is not valid raises ValueError."""
    schedule = schedule.strip().lower()
    if every := re.fullmatch(r"@every +([1-9]\d{0,5})([smh])", schedule):
        return IntervalTrigger(seconds=int(every[1]) * {"s": 1, "m": 60, "h": 3_600}[every[2]], timezone=zone)
    fields = NICKNAMES.get(schedule, schedule).split()
    if len(fields) != 5:
        raise ValueError('expected five fields (minute, hour, day, month, weekday) as in "0 3 * * *", or @daily')
    minute, hour, day, month, weekday = fields
    common = {"minute": minute, "hour": hour, "month": month, "timezone": zone}
    weekdays = ",".join(sorted({DAYS[number % 7] for part in weekday.split(",") for number in _weekdays(part)}))
    if day.startswith("*") or weekday.startswith("*"):
        return CronTrigger(day=day, day_of_week=weekdays, **common)
    # With both given, cron fires on either.
    return OrTrigger([CronTrigger(day=day, **common), CronTrigger(day_of_week=weekdays, **common)])


def _weekdays(part: str) -> range:
    numbered = re.sub("|".join(DAYS), lambda name: str(DAYS.index(name[0])), part.replace("-sun", "-7"))
    span = re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/([1-7]))?", numbered.replace("*", "0-6"))
    if not span or (span[2] and span[2] < span[1]):
        raise ValueError(f"{part!r} is no weekday: use 0 to 7 (both Sunday) or names, as in 1-5 or mon-fri")
    return range(int(span[1]), int(span[2] or (7 if span[3] else span[1])) + 1, int(span[3] or 1))
