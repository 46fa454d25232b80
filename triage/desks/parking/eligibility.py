"""Eligibility takes the amount, the period and the saver's limits, and knows which products are left."""

from triage.desks.parking import words
from triage.desks.parking.changes import applied, replaced, with_memory
from triage.desks.parking.reading import Changes, Context, read
from triage.desks.parking.state import Consultation
from triage.desks.parking.visit import HOW_TOOLS_WORK, Visit, routine, speaking_tool
from triage.engine.desk import Call, Specialist
from triage.savings import Product, screen, wording

MOST_DESCRIBED = 2
MOST_LISTED = 8


@speaking_tool
async def update_request(visit: Visit, changes: Changes) -> str:
    """Record what the saver stated or changed. Give totals, not differences, and null for all else."""
    visit.check_rates(changes)
    before, say = visit.state, visit.say
    visit.turn.state, refused = applied(before, changes, visit.catalog, visit.turn.today)
    progress = visit.state.progress
    progress.last_changes = changes.model_dump(mode="json", exclude_none=True)
    progress.before = replaced(before, visit.state) or progress.before
    visit.reopen()
    lines = [words.change(before, visit.state, visit.catalog, say), *(words.problem(e, say) for e in refused)]
    if visit.reading.is_rounded and not refused:
        lines.append(say("request.rounded"))
    if refused:
        visit.waits, visit.state.progress.question = True, None
    return "\n".join(filter(None, lines))


@speaking_tool
async def start_over(visit: Visit) -> str:
    """Forget this consultation's amount, period, limits and answers."""
    turn = visit.turn
    turn.state = with_memory(Consultation(), turn.memory.values, visit.catalog, turn.today)
    visit.reopen()
    return visit.say("request.restarted")


@speaking_tool
async def ask_for_missing(visit: Visit) -> str:
    """Ask for the amount or the period, whichever is not yet known."""
    state, say = visit.state, visit.say
    state.progress.wants_advice = True
    if doubt := visit.reading.doubt:
        visit.waits, state.progress.question = True, None
        state.progress.last_changes = {"max_accounts": None} if doubt.code == "which_count" else {}
        word = words.months if doubt.code in ("which_period", "under_a_month") else words.short_won
        candidates = " / ".join(word(value, say) for value in doubt.candidates)
        return say(f"doubt.{doubt.code}", candidates=f" ({candidates})" if candidates else "")
    missing = [name for name in ("amount", "months") if getattr(state, name) is None]
    return say(f"request.ask_{'_and_'.join(missing)}") if missing else ""


@speaking_tool
async def describe_products(visit: Visit, names: list[str]) -> str:
    """The terms of products or banks, named loosely, and why one is not in the saver's plans."""
    products = [product for name in names for product in _called(visit, name)]
    if not products:
        return visit.say("product.not_found" if names else "product.which")
    visit.has_figures = True
    if len(products) > MOST_DESCRIBED:
        lines = [f"· {words.name(p)}: {_terms(visit, p)[0]}" for p in products[:MOST_LISTED]]
        reasons = {_why_left_out(visit, product) for product in products}
        lines += list(filter(None, reasons)) if len(reasons) == 1 else []
        more = [visit.say("product.more", count=len(products) - MOST_LISTED)] * (len(products) > MOST_LISTED)
        return "\n".join([visit.say("product.several"), *lines, *more])
    visit.state.progress.last_product = products[0].id
    return "\n\n".join(_description(visit, product) for product in products)


def _called(visit: Visit, name: str) -> list[Product]:
    products = visit.catalog.products
    if exact := [product for product in products if name in (product.id, product.institution)]:
        return exact
    found = read(name, Context(visit.turn.today, visit.catalog))
    return [
        p for p in products if (p.id in found.products if found.products else p.institution in found.banks)
    ]


def _terms(visit: Visit, product: Product) -> list[str]:
    return wording.describe(product, visit.turn.language, visit.turn.today)


def _description(visit: Visit, product: Product) -> str:
    terms = [f"· {line}" for line in _terms(visit, product)]
    return "\n".join(filter(None, [words.name(product), _why_left_out(visit, product), *terms]))


def _why_left_out(visit: Visit, product: Product) -> str:
    shown = visit.state.progress.shown
    if reason := screen(visit.catalog, visit.state.saver(), visit.turn.today).rejected.get(product.id):
        return visit.say(f"left_out.{reason}")
    return (
        visit.say("left_out.earns_less") if visit.state.is_ready and shown and product.id not in shown else ""
    )


def restarts(visit: Visit) -> Call | None:
    return Call("start_over") if visit.asks("restart") else None


def updates(visit: Visit) -> Call | None:
    changes = visit.reading.changes
    is_under_way = (
        visit.state.progress.question or visit.asks("skip_questions") or "record_reply" in visit.done
    )
    if changes or (visit.asks("advise") and not is_under_way):
        return Call("update_request", {"changes": changes.model_dump(exclude_none=True)})
    return None


def product_questions(visit: Visit) -> Call | None:
    read = visit.reading
    merely_named = read.products and not (read.intents or read.references or read.changes.exclude_products)
    if visit.asks("product_question", "why_excluded") or merely_named:
        return Call("describe_products", {"names": read.products or read.banks})
    return None


def gaps(visit: Visit) -> Call | None:
    missing = visit.state.progress.wants_advice and not visit.state.is_ready
    return Call("ask_for_missing") if (missing or visit.reading.doubt) and not visit.waits else None


AGENT = Specialist(
    key="eligibility",
    name={"ko": "가입 조건 담당", "en": "Eligibility"},
    description="Takes the amount, period and limits; a product's terms; why one fell out; restarts.",
    instructions="You take the saver's amount and period, and any limits that they volunteer, with "
    "update_request. An age, a salary or a rate is not the deposit, and a duration in small talk is not its "
    "period: if in doubt, ask. Name no product that a tool didn't give you." + HOW_TOOLS_WORK,
    tools=[update_request, ask_for_missing, describe_products, start_over],
    routine=routine,
)
