"""Comparator weighs the plans, recommends one, and answers why and what if."""

from collections.abc import Iterator
from typing import Literal

from triage.desks.parking import words
from triage.desks.parking.changes import applied
from triage.desks.parking.reading import Changes
from triage.desks.parking.visit import HOW_TOOLS_WORK, Visit, routine, speaking_tool
from triage.engine.desk import Call, Specialist
from triage.language.amounts import find_rates
from triage.language.text import normalize
from triage.savings import Advice, Product, compare, plan, rates, screen
from triage.savings.comparison import net_with_only
from triage.savings.interest import earn
from triage.savings.wording import percent

Topic = Literal["explain_why", "compare", "gain_over_present", "headline_gap"]


@speaking_tool
async def weigh_plans(visit: Visit) -> str:
    """Weigh the plans on net interest, effort, conditions and protection, and recommend one."""
    visit.compared = await (
        visit.solve(compare, visit.saver(), visit.plans) if visit.plans else visit.advice()
    )
    visit.done |= {"next_question", "build_plans"}
    return ""


@speaking_tool
async def explain_choice(visit: Visit, topics: list[Topic]) -> str:
    """Why this plan, the plans side by side, the gain over the present account, or the headline gap."""
    advice, say = await visit.advice(), visit.say
    writers = {
        "explain_why": lambda: [
            words.recommendation(advice, say),
            say("why.method"),
            *_accounts(visit, advice),
        ],
        "compare": lambda: [
            *_named(visit, advice),
            *_side_by_side(visit, advice),
            words.recommendation(advice, say),
        ],
        "gain_over_present": lambda: [_gain(visit, advice)],
        "headline_gap": lambda: _headline_gap(visit, advice),
    }
    return "\n".join([*words.provisional(visit.state, say), *(line for t in topics for line in writers[t]())])


def _accounts(visit: Visit, advice: Advice) -> list[str]:
    return [f"· {words.account(account, visit.say)}" for account in words.recommended(advice).accounts]


def _named(visit: Visit, advice: Advice) -> Iterator[str]:
    """What the money, or as much as it takes, would earn in each named product, or a named bank's best."""
    held, read = screen(visit.catalog, visit.saver(), visit.turn.today).held, visit.reading
    on_offer = [product for product in visit.catalog.products if product.open_to_all]
    by_bank = [[product for product in on_offer if product.institution == bank] for bank in read.banks]
    choices = [[visit.catalog.product(each)] for each in read.products] or by_bank

    def outcome(product: Product) -> tuple[int, int, str]:
        amount = min(advice.amount, product.max_balance or advice.amount)
        return (
            earn(product, held, [(advice.starts_on, amount)], advice.ends_on).net,
            amount,
            words.name(product),
        )

    for products in filter(None, () if read.references else choices[:3]):
        net, amount, name = max(map(outcome, products))
        sums = {"amount": words.short_won(amount, visit.say), "net": words.won(net, visit.say)}
        yield visit.say("compare.product", name=name, **sums)


def _side_by_side(visit: Visit, advice: Advice) -> list[str]:
    say, best = visit.say, advice.plans[-1].net
    return [
        say(
            "compare.plan",
            title=say(f"plan.{each.kind}"),
            net=words.won(each.net, say),
            behind=say("compare.behind", won=words.won(best - each.net, say)) if each.net < best else "",
            accounts=len(each.accounts),
            transfers=len(each.steps),
            conditions=", ".join(words.conditions(each, visit.catalog, say)) or say("compare.no_conditions"),
            bare=words.won(each.net_without_bonuses, say),
        )
        for each in advice.plans
    ]


def _gain(visit: Visit, advice: Advice) -> str:
    chosen = words.recommended(advice)
    sums = {"present": advice.present.net, "net": chosen.net, "gain": chosen.gain_over_present}
    worded = {key: words.won(value, visit.say) for key, value in sums.items()}
    line = visit.say("why.gain", rate=words.rate(advice.assumptions.current_rate), **worded)
    is_guessed = "current_rate" in advice.assumptions.defaults
    return f"{line} {visit.say('why.guessed')}" if is_guessed else line


def _headline_gap(visit: Visit, advice: Advice) -> list[str]:
    """Shows it on the product with the rate or the name that the saver gave, or else on the loudest."""
    quoted = {rate.value for rate in find_rates(normalize(visit.turn.message))}
    named = () if visit.reading.references else visit.reading.products
    product = max(
        (product for product in visit.catalog.products if product.open_to_all or product.id in named),
        key=lambda p: (p.top_rate in quoted, p.id in named, p.top_rate or 0),
    )
    schedule = rates.schedule(product, product.facts, advice.starts_on, advice.starts_on)
    example = visit.say(
        "why.headline_example",
        name=words.name(product),
        top=percent(product.top_rate or rates.top_rate(schedule)),
        amount=words.short_won(advice.amount, visit.say),
        blended=words.rate(rates.blended_rate(schedule, advice.amount)),
    )
    return [visit.say("why.headline"), example, visit.say("why.headline_ours"), *_accounts(visit, advice)]


@speaking_tool
async def what_if(visit: Visit, changes: Changes, no_bonus: bool) -> str:
    """Price a hypothetical without changing the saver's request. no_bonus: if no condition is met."""
    visit.check_rates(changes)
    advice, say = await visit.advice(), visit.say
    supposed, refused = applied(visit.state, changes, visit.catalog, visit.turn.today)
    if refused:
        return "\n".join(words.problem(error, say) for error in refused)
    if no_bonus:
        supposed = supposed.model_copy(update={"answers": dict.fromkeys(supposed.answers, "no")})
    lines, kept = words.provisional(visit.state, say), 0
    if no_bonus or any(each.answer != "yes" for each in changes.facts or []):
        chosen = words.chosen_plan(advice, visit.state.progress.chosen_plan)
        held = {fact for fact, answer in supposed.answers.items() if answer == "yes"}
        kept = net_with_only(held, chosen, visit.catalog, advice.ends_on)
        title = say(f"plan.{chosen.kind}")
        lines.append(say("what_if.same_accounts", title=title, outcome=_outcome(visit, kept, chosen.net)))
    other: Advice = await visit.solve(plan, supposed.saver())
    stated = words.new_facts(visit.state, supposed, say)
    if changes.max_accounts == visit.state.max_accounts:
        stated.append(say("fact.max_accounts", count=changes.max_accounts))
    premise = say("what_if.no_bonus") if no_bonus else ", ".join(stated)
    # One more account is one more than the saver was told to open.
    before = words.recommended(advice) if changes.max_accounts else advice.plans[-1]
    best = other.plans[-1].net
    # The planner takes a near tie for the simpler plan, which mustn't read as a loss.
    outcome = _outcome(visit, kept if best < kept <= best * 1.001 else best, before.net)
    visit.state.progress.supposed = changes.model_dump(mode="json", exclude_none=True)
    lines.append(say("what_if.best_plan", premise=premise or say("what_if.as_now"), outcome=outcome))
    return "\n".join([*lines, say("what_if.on_offer" if changes else "what_if.unchanged")])


def _outcome(visit: Visit, net: int, before: int) -> str:
    key = "same" if net == before else "more" if net > before else "less"
    sums = {"net": net, "before": before, "difference": abs(net - before)}
    return visit.say(f"what_if.{key}", **{name: words.won(won, visit.say) for name, won in sums.items()})


def explanations(visit: Visit) -> Call | None:
    topics = visit.asks("explain_why", "compare", "gain_over_present", "headline_gap")
    return Call("explain_choice", {"topics": topics}) if topics else None


def hypotheticals(visit: Visit) -> Call | None:
    if supposed := visit.reading.what_if:
        changes = supposed.changes.model_dump(exclude_none=True)
        return Call("what_if", {"changes": changes, "no_bonus": supposed.no_bonus})
    return None


def weighing(visit: Visit) -> Call | None:
    return Call("weigh_plans") if visit.plans else None


AGENT = Specialist(
    key="comparator",
    name={"ko": "비교 담당", "en": "Comparison"},
    description="Weighs the plans; explains the recommendation, compares plans, prices what-ifs.",
    instructions="You weigh new plans with weigh_plans and pass them to formatter. Answer why and which is "
    "better with explain_choice, and hypotheticals with what_if. The recommendation is the tool's, not yours."
    + HOW_TOOLS_WORK,
    tools=[weigh_plans, explain_choice, what_if],
    routine=routine,
)
