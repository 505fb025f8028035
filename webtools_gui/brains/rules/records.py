"""Choose the group of records that a goal asks for, and fit it to a schema."""

import math
import re
from typing import Any

from webtools_gui.brains.rules.goal import Goal
from webtools_gui.brains.rules.groups import Group
from webtools_gui.brains.rules.ranking import match
from webtools_gui.model.decision import Record
from webtools_gui.model.prompting.words import share_of, terms_of

_NUMBER = re.compile(r"-?\d[\d,]*(\.\d+)?")
_OTHER_NAMES = {
    "name": "title term product plan",
    "url": "link href",
    "price": "cost",
    "description": "summary",
}


def relevance(group: Group, goal: Goal) -> float:
    """How much of the goal a group's heading or columns name, from 0 to 1."""
    labels = terms_of(" ".join([group.heading, *group.records[0]]))
    return max(share_of(goal.things, labels), share_of(goal.place, labels))


def mentions(group: Group, goal: Goal) -> float:
    """The share of a group's records that have a word of the goal."""
    return sum(bool(goal.terms & terms_of(_words(record))) for record in group.records) / len(group.records)


def worth(group: Group, goal: Goal) -> float:
    """Long groups of rich records that speak of the goal are worth most, and a menu of links least."""
    records = group.records
    parts = sum(bool(value) for record in records for key, value in record.items() if key != "url")
    richness = min(parts / len(records), 3.5) - 0.75
    size = math.log2(1 + len(records)) * (1 if group.is_central else 0.5)
    size *= 2 if match(group.heading, goal.things, goal) > 0.9 else 1  # Its heading says just that.
    return size * richness * (1 + 2 * relevance(group, goal) + mentions(group, goal))


def is_menu(group: Group) -> bool:
    return set(group.records[0]) == {"name", "url"}


def fit(records: list[Record], schema: dict[str, Any] | None) -> list[Record]:
    """Rename the columns to the schema's properties, and read numbers where it wants them."""
    properties = (schema or {}).get("properties")
    if not properties:
        return records
    columns = {name: _column_for(name, list(records[0])) for name in properties}
    kept = {
        name: column for name, column in columns.items() if column or "null" in _kinds_of(properties[name])
    }
    return [
        {name: column and _as_kind(record[column], properties[name]) for name, column in kept.items()}
        for record in records
    ]


def _words(record: Record) -> str:
    return " ".join(str(value) for key, value in record.items() if key != "url")


def _column_for(name: str, columns: list[str]) -> str | None:
    wanted = terms_of(name)

    def likeness(column: str) -> float:
        is_first = column == columns[0]
        others = terms_of(f"name {_OTHER_NAMES['name']}" if is_first else _OTHER_NAMES.get(column, ""))
        return 2 * (column == name) + share_of(wanted, terms_of(column)) + 0.4 * share_of(wanted, others)

    best = max(columns, key=likeness)
    return best if likeness(best) else None


def _as_kind(value: Any, schema: Any) -> Any:
    """Words where a number is wanted are no value, if the schema allows that."""
    kinds = _kinds_of(schema)
    if not (re.search("number|integer", kinds) and isinstance(value, str)):
        return value
    if number := _NUMBER.search(value):
        return (float if number[1] else int)(number[0].replace(",", ""))
    return None if "null" in kinds and "string" not in kinds else value


def _kinds_of(schema: Any) -> str:
    options = [schema, *schema.get("anyOf", [])] if isinstance(schema, dict) else []
    return " ".join(str(option.get("type")) for option in options if isinstance(option, dict))
