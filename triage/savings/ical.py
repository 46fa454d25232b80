"""Dated steps as an iCalendar file."""

import hashlib
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

_REMIND_AT = timedelta(hours=9)


class Event(NamedTuple):
    on: date
    summary: str
    description: str = ""


def calendar_file(events: Iterable[Event], *, name: str, key: str, today: date) -> bytes:
    """All-day events, each with a reminder that morning.

    Events get their ids from `key` and their place, so importing a file twice doesn't double them. The key
    is hashed, and may be a secret.
    """
    import icalendar

    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Triage//Parking plan//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", name)
    for number, step in enumerate(events):
        event = icalendar.Event()
        event.add("uid", hashlib.sha256(f"{key}/{number}".encode()).hexdigest()[:32] + "@triage")
        event.add("dtstamp", datetime.combine(today, time(), UTC))
        event.add("dtstart", step.on)
        event.add("dtend", step.on + timedelta(1))
        event.add("summary", step.summary)
        if step.description:
            event.add("description", step.description)
        event.add("transp", "TRANSPARENT")
        alarm = icalendar.Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", step.summary)
        alarm.add("trigger", _REMIND_AT)
        event.add_component(alarm)
        calendar.add_component(event)
    return bytes(calendar.to_ical())
