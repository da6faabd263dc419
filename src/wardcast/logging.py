"""Writes to dbt's console and log."""

from dbt_common.events.base_types import EventLevel
from dbt_common.events.functions import fire_event
from dbt_common.events.types import Note


def log_info(message: str) -> None:
    fire_event(Note(msg=message), level=EventLevel.INFO)
