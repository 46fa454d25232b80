"""What an LLM is told of the tools' arguments: the request's fields, and every id that it may use."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, get_args

from agents.strict_schema import ensure_strict_json_schema

from triage.desks.parking.notes import notes
from triage.desks.parking.state import Consultation, Preferences
from triage.savings import Catalog
from triage.savings.facts import LIMIT_LIFT, kind
from triage.savings.request import Answer

Schema = dict[str, Any]

_PRODUCT_ID = {"$ref": "#/$defs/product_id"}
_NOT_OFFERED = ("progress", "assume", "opening_gap_days")
_DESCRIPTIONS = {
    "answers": "Bonus conditions that the saver volunteers or revises. limit_lift: can get a new account's "
    "daily transfer limit lifted. first_customer:X: has never had an account at X. Merged with earlier ones.",
    "circumstances": "couple: the amount is two people's, to plan by halves. minor: under 19. "
    "tax_free: qualifies for 비과세종합저축.",
    "excluded_banks": "Institutions to leave out, by their full Korean names, such as 카카오뱅크.",
    "output_format": "How the saver asked to see plans.",
}


def with_ids(arguments: Schema, catalog: Catalog) -> Schema:
    """A tool's schema, with these arguments spelt out wherever it has them."""
    facts = sorted(
        {LIMIT_LIFT}.union(*(product.facts for product in catalog.products if product.open_to_all))
    )
    changes = _changes(tuple(facts))
    known = {
        "changes": changes,
        "clear": _list_of(_one_of(changes["properties"])),
        "product_id": _PRODUCT_ID,
        "condition": _one_of(sorted({kind(fact) for fact in facts} - {LIMIT_LIFT})),
        "topics": _list_of(_one_of(notes("en"))),
        "only": _list_of(_one_of(Preferences.model_fields)),
    }
    properties = {
        name: _or_null(known[name], schema.get("description")) if name in known else schema
        for name, schema in arguments["properties"].items()
    }
    schema = arguments | {"properties": properties}
    if "changes" in properties:
        schema["$defs"] = {"product_id": _one_of(product.id for product in catalog.products)}
    return ensure_strict_json_schema(_plain(schema))


@lru_cache(maxsize=1)
def _changes(facts: tuple[str, ...]) -> Schema:
    state = Consultation.model_json_schema()
    flow, held = state["$defs"]["Flow"], state["$defs"]["Held"]
    held["properties"]["product_id"] = _or_null(_PRODUCT_ID)
    # Strict schemas have no maps, so those become lists of pairs.
    spelt_out = {
        "flows": _list_of(flow),
        "held": _list_of(held),
        "excluded_products": _list_of(_PRODUCT_ID),
        "answers": _list_of(_object(fact=_one_of(facts), answer=_one_of(get_args(Answer)))),
        "existing": _list_of(_object(bank={"type": "string"}, amount={"type": "integer"})),
    }
    fields = {
        name: _or_null(spelt_out.get(name, schema), _DESCRIPTIONS.get(name, schema.get("description")))
        for name, schema in state["properties"].items()
        if name not in _NOT_OFFERED
    }
    return _object(**fields)


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties}


def _list_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _one_of(values: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(values)}


def _or_null(schema: Schema, description: str | None = None) -> Schema:
    bare = {key: value for key, value in schema.items() if key != "description"}
    nullable: Schema = {"anyOf": bare.get("anyOf") or [bare, {"type": "null"}]}
    return nullable | {"description": description} if description else nullable


def _plain(schema: Any) -> Any:
    """Without titles, which only cost tokens, and defaults, which some providers refuse."""
    if isinstance(schema, list):
        return [_plain(each) for each in schema]
    if isinstance(schema, dict):
        return {key: _plain(value) for key, value in schema.items() if key not in ("title", "default")}
    return schema
