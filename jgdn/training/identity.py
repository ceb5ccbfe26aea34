"""What a training is of, so that a checkpoint of another one is refused with the difference named."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from jgdn.errors import listing


class Identity(NamedTuple):
    """Names with JSON values. `settings` and `data` must stay the same.

    `reading` has the settings that act only through the data. They may change, and explain it if the data does too.
    """

    settings: Mapping[str, Any]
    data: Mapping[str, Any]
    reading: Mapping[str, Any] = {}

    def difference(self, saved: "Identity") -> str | None:
        now = Identity(*json.loads(json.dumps(self)))
        settings, data, reading = (list(_changes(*pair)) for pair in zip(saved, now, strict=True))
        if settings:
            return f"other settings ({listing(settings)})"
        return f"other data ({listing(reading + data)})" if data else None


def _changes(saved: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    """A name that one side lacks belongs to another network, which is named itself, or to a later version."""
    for name in now:
        before, after = saved.get(name, now[name]), now[name]
        if before == after:
            continue
        if name.startswith("checksum of "):
            yield f"the {name.removeprefix('checksum of ')} differ"
        elif isinstance(before, list) and isinstance(after, list):
            gone, new = (
                [item for item in one if item not in other] for one, other in [(before, after), (after, before)]
            )
            parts = [f"{verb} {listing(items, 2)}" for verb, items in [("lacks", gone), ("adds", new)] if items]
            yield f"{name} now {' and '.join(parts) or 'in another order'}"
        else:
            yield f"{name} was {before} and is now {after}"
