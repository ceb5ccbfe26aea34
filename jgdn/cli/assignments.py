"""The options `--set KEY=VALUE` and `--shelve SENSOR`."""

from typing import Annotated, Any

from typer import Option

from jgdn.errors import InputError

Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting, such as epochs=20. May be repeated.")
]
ReadingAssignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="How to read the data, such as sheet=March. May be repeated."),
]
Shelved = Annotated[
    list[str] | None, Option(metavar="SENSOR", help="Mute this sensor, as under maintenance. May be repeated.")
]


def parse_assignments(assignments: list[str] | None) -> dict[str, Any]:
    settings = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, as in epochs=20, not {assignment!r}.")
        settings[name.strip()] = value.strip()
    return settings
