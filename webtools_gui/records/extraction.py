"""Carry out an Extract: check its records, find them on the page, and learn to read them again."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import jsonschema
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python
from referencing import Registry
from referencing.exceptions import Unresolvable

from webtools_gui.browser.extraction import RecipeError, apply_recipe, derive_recipe
from webtools_gui.model.decision import Extract, Record
from webtools_gui.model.errors import RunError
from webtools_gui.model.run import Outcome, StepStatus
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import explain, shorten
from webtools_gui.records.evidence import find_evidence

if TYPE_CHECKING:
    from webtools_gui.browser.session import BrowserSession

Schema = dict[str, Any] | type[BaseModel]

_MAX_NAMED = 5


def json_schema_of(schema: Schema | None) -> dict[str, Any] | None:
    """The JSON Schema of one record, or `RunError` if `schema` is none."""
    if schema is None:
        return None
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        return schema.model_json_schema()
    if not isinstance(schema, dict):
        raise RunError("A schema is a pydantic model class or a JSON Schema")
    try:
        jsonschema.validators.validator_for(schema).check_schema(schema)
    except jsonschema.SchemaError as error:
        raise RunError(
            f"The schema is not valid at {error.json_path}: {shorten(error.message, 200)}"
        ) from None
    if schema.get("type") == "array":
        raise RunError("The schema must describe one record, not the list of them")
    return schema


async def run_extract(
    decision: Extract, session: "BrowserSession", snapshot: Snapshot, schema: Schema | None = None
) -> Outcome:
    """Keep all of the decision's records, or none if one does not fit `schema`."""
    recipe = None if decision.records else decision.recipe
    try:
        given = await apply_recipe(session, recipe) if recipe else _as_json(decision.records)
        records = [_checked(record, number, schema) for number, record in enumerate(given, 1)]
    except (RecipeError, _RecordError) as error:
        return Outcome(status=StepStatus.FAILED, error=session.secrets.mask(str(error)))
    if not records:
        return Outcome(notices=("No records were given",))

    recipe = recipe or await derive_recipe(session, records)
    if recipe and session.secrets.mask_value(recipe) != recipe:
        recipe = None
    if not decision.records:
        snapshot = await session.observe()  # The items may have arrived after `snapshot` was taken.
    shown = session.secrets.mask_value(Outcome(records=tuple(given))).records
    evidence = await asyncio.to_thread(find_evidence, shown, snapshot)
    missing = list(dict.fromkeys(f"{e.field} of record {e.record + 1}" for e in evidence if not e.found))
    notices = [f"Not on the page: {_some_of(missing)}"] if missing else []
    if not decision.records and (lost := [k for k in given[0] if all(r[k] is None for r in given)]):
        notices.append(f"The recipe found no value for {_some_of(lost)}")
    outcome = Outcome(records=tuple(records), evidence=evidence, recipe=recipe, notices=tuple(notices))
    return session.secrets.mask_value(outcome)


class _RecordError(Exception):
    pass


def _as_json(records: Sequence[Record]) -> list[Record]:
    """The records as a store will return them."""
    try:
        return list(to_jsonable_python(records, inf_nan_mode="null"))
    except ValueError as error:
        raise _RecordError(f"The records are not JSON: {error}") from None


def _checked(record: Record, number: int, schema: Schema | None) -> Record:
    problem = None
    if isinstance(schema, dict):
        # An empty registry, so that no `$ref` is fetched from the network.
        validator = jsonschema.validators.validator_for(schema)(schema, registry=Registry())
        try:
            if error := jsonschema.exceptions.best_match(validator.iter_errors(record)):
                problem = ": ".join([*map(str, error.absolute_path), error.message])
        except Unresolvable as unresolvable:
            problem = f"the schema refers to {unresolvable.ref}, which it does not hold"
    elif schema is not None:
        try:
            return schema.model_validate(record).model_dump(mode="json", by_alias=True)
        except ValidationError as invalid:
            problem = explain(invalid)
    if problem:
        raise _RecordError(f"Record {number} does not fit the schema: {shorten(problem, 400)}")
    return record


def _some_of(names: list[str]) -> str:
    more = len(names) - _MAX_NAMED
    return ", ".join(names[:_MAX_NAMED]) + (f" and {more} more" if more > 0 else "")
