"""Typed changes to a request, and the stack that takes them back."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, ValidationInfo, field_validator

from triage.errors import InvalidInput
from triage.savings.catalog import Catalog
from triage.savings.eligibility import screen
from triage.savings.facts import institution
from triage.savings.quote import MAX_AMOUNT, MAX_MONTHS
from triage.savings.request import Request
from triage.savings.timeline import first_day, whole_months
from triage.validation import causes

MAX_UNDO = 20
EMERGENCY_MONTHS = 12
"""Money with no end is planned for this long."""

R = TypeVar("R", bound=Request)
Undo = list[dict[str, Any]]  # For each change, oldest first: the values that it replaced, as JSON.


class Edit(BaseModel):
    """A new value for one field, of that field's type."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    field: str
    value: Any = None  # Setting None puts the default back.

    @field_validator("value")
    @classmethod
    def _fits_its_field(cls, value: Any, info: ValidationInfo) -> Any:
        name = info.data.get("field", "")
        if name not in Request.model_fields:
            raise InvalidInput(f"a request has no field {name[:60]!r}", code="unknown_field")
        try:
            return None if value is None else _adapter(name).validate_python(value)
        except ValidationError as error:
            raise InvalidInput(causes(error, name)) from None


def setting(**values: Any) -> list[Edit]:
    return [Edit(field=name, value=value) for name, value in values.items()]


def apply(
    request: R, edits: Sequence[Edit], catalog: Catalog, today: date
) -> tuple[R, list[tuple[Edit, InvalidInput]]]:
    """The request with every edit that it can take, and the others with their causes."""
    together = _edited(request, edits, today)
    if not _problem(together, catalog, today):
        return together, []
    # One bad value mustn't lose the others. An edit may depend on a later one, so go round again.
    taken: list[Edit] = []
    refused: list[tuple[Edit, InvalidInput]] = []
    waiting = list(edits)
    while waiting:
        refused = []
        for edit in waiting:
            if error := _problem(_edited(request, [*taken, edit], today), catalog, today):
                refused.append((edit, error))
            else:
                taken.append(edit)
        if len(refused) == len(waiting):
            break
        waiting = [edit for edit, _ in refused]
    return _edited(request, taken, today), refused


def check(request: Request, catalog: Catalog, today: date) -> None:
    """Raise what planning would. Roomy values stand in for those still missing, so that none is to blame."""
    stand_ins = {"amount": MAX_AMOUNT // 2, "months": _months_for_flows(request, today)}
    whole = request.model_copy(update={name: stand_ins[name] for name in request.missing})
    screen(catalog, whole.saver(), today)


def record(stack: Undo, before: Request, after: Request) -> Undo:
    """The stack with this change on top, if anything changed."""
    fields = set(Request.model_fields)
    old, new = (each.model_dump(mode="json", include=fields) for each in (before, after))
    replaced = {name: value for name, value in old.items() if value != new[name]}
    return [*stack, replaced][-MAX_UNDO:] if replaced else stack


def undo(request: R, stack: Undo) -> tuple[R, Undo]:
    """The request before its last change, and the rest of the stack."""
    if not stack:
        return request, stack
    old = {name: _adapter(name).validate_python(value) for name, value in stack[-1].items()}
    return request.model_copy(update=old), stack[:-1]


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    field = Request.model_fields[name]
    return TypeAdapter(field.rebuild_annotation())


def _problem(request: Request, catalog: Catalog, today: date) -> InvalidInput | None:
    try:
        check(request, catalog, today)
    except InvalidInput as error:
        return error
    return None


def _months_for_flows(request: Request, today: date) -> int:
    """The shortest period that holds every flow."""
    start = first_day(request, today)
    last = max([start, *(flow.on for flow in request.flows)])
    return min(whole_months(start, last) + 1, MAX_MONTHS)


def _edited(request: R, edits: Sequence[Edit], today: date) -> R:
    values: dict[str, Any] = {}
    for edit in edits:
        default = Request.model_fields[edit.field].get_default()
        values[edit.field] = default if edit.value is None else edit.value
    edited = request.model_copy(update=values)
    for rule in (_one_period, _amount_covers_held, _all_stays_on_call, _one_way_to_open, _named_banks_count):
        edited = edited.model_copy(update=rule(request, edited, values))
    if edited.ends_on and edited.ends_on > today:
        try:
            months = whole_months(first_day(edited, today), edited.ends_on)
        except InvalidInput:
            return edited  # Checking it names the cause.
        return edited.model_copy(update={"months": months if months > 0 else None})
    return edited


# What follows from a change, where the saver didn't say otherwise. Each rule gives further values.


def _one_period(before: Request, after: Request, stated: Mapping[str, Any]) -> dict[str, Any]:
    if stated.get("months") is not None and "ends_on" not in stated:
        return {"ends_on": None}
    if before.ends_on and not after.ends_on and "months" not in stated:
        return {"months": None}  # It only repeated the dates.
    return {}


def _amount_covers_held(before: Request, after: Request, stated: Mapping[str, Any]) -> dict[str, Any]:
    """An amount that was only the sum of the held accounts grows with them."""
    was, now = (sum(account.amount for account in each.held) for each in (before, after))
    if "amount" not in stated and before.amount in (None, was) and now > was:
        return {"amount": now}
    return {}


def _all_stays_on_call(before: Request, after: Request, stated: Mapping[str, Any]) -> dict[str, Any]:
    if "on_call" not in stated and before.on_call and before.on_call == before.amount and after.amount:
        return {"on_call": after.amount}
    return {}


def _one_way_to_open(before: Request, after: Request, stated: Mapping[str, Any]) -> dict[str, Any]:
    if stated.get("branch_only") and "app_only" not in stated:
        return {"app_only": False}
    if stated.get("app_only") and "branch_only" not in stated:
        return {"branch_only": False}
    return {}


def _named_banks_count(before: Request, after: Request, stated: Mapping[str, Any]) -> dict[str, Any]:
    """Asking for a bank takes back an earlier wish to leave it out."""
    if "only_banks" not in stated or "excluded_banks" in stated:
        return {}
    wanted = {institution(bank) for bank in after.only_banks}
    return {"excluded_banks": tuple(bank for bank in after.excluded_banks if institution(bank) not in wanted)}
