// Lays out the parking desk's answers: the recommendation first, the other plans folded, old advice marked.

import { h, icon, withWholeDates } from "../dom.js";
import { worded } from "../messages.js";
import { prose } from "../prose.js";
import { t, textIn } from "../texts.js";
import { lines, planBody, planFigures, warnings } from "./plan.js";
import { openRanking } from "./ranking.js";
import { fold } from "./sheet.js";
import { won } from "./units.js";

export class Advice {
  #conversation;
  #latest = null; // The last plans shown, and the revision of the request that they answer.

  constructor(conversation) {
    this.#conversation = conversation;
  }

  /** Takes every answer in order. Gives nothing for one that is only text. */
  layOut(message) {
    const { view, data, ai_generated: isAi } = message;
    if (!view?.editor) return null; // Stored by an earlier release.
    if (data) {
      if (this.#latest) markSuperseded(this.#latest.element, true);
      this.#latest = { element: plans(message, this.#conversation), revision: view.editor.revision };
      const text = (words) => words && prose(words, { isAi, question: message.question?.text });
      return [text(view.lead), this.#latest.element, text(view.tail)];
    }
    if (this.#latest) markSuperseded(this.#latest.element, this.#latest.revision !== view.editor.revision);
    if (!view.ranking) return null;
    const onclick = () => openRanking(this.#conversation, view.ranking.query);
    return [
      prose(message.text, { isAi }),
      h("button.button.more", { onclick }, icon("ranking"), t("ranking.open")),
    ];
  }
}

const movesMoney = (plan) => plan.figures.steps.length > 0;

function markSuperseded(element, isSuperseded) {
  if (element.classList.contains("superseded") === isSuperseded) return;
  element.classList.toggle("superseded", isSuperseded);
  element.open = !isSuperseded;
}

function plans({ view, data, state, language }, conversation) {
  const say = (key, values) => textIn(language, key, values);
  const context = {
    say,
    language,
    view,
    data,
    conversation,
    isDetailed: state?.output_format === "detailed",
  };
  // The recommended plan may be a fourth one, which `data.plans` doesn't list.
  const figuresOf = (key) => data.plans.find((figures) => figures.kind === key) ?? data.starred;
  const all = Object.entries(view.plans).map(([key, words]) => ({ ...words, key, figures: figuresOf(key) }));
  const recommended = all.find((plan) => plan.key === view.recommended);
  const leading = movesMoney(recommended) ? recommended : null;
  const others = all.filter((plan) => plan !== recommended && !plan.same_as && movesMoney(plan));
  const twins = all.filter((plan) => plan.same_as && movesMoney(plan));
  const twin = (plan) =>
    h("p", say("plan.same", { plan: plan.title, other: view.plans[plan.same_as].title }));
  return h(
    "details.advice",
    { open: true },
    h("summary", worded("span.badge", "plan.superseded"), h("span", view.heading), icon("next")),
    leadingCard(leading, context),
    others.length > 0 &&
      h(
        "section.others",
        h("h3", say("plan.others")),
        others.map((plan) => otherPlan(plan, leading, context)),
      ),
    h("footer", twins.map(twin), h("p", view.assumptions), h("p", withWholeDates(view.notice))),
  );
}

/** Without a plan, the advice is to stay, and its reasons are all there is to show. */
function leadingCard(plan, context) {
  const { say, view, data, language } = context;
  const net = won((plan?.figures ?? data.present).net, language);
  const why = [h("p.recommendation", view.recommendation), lines([...view.reasons, ...view.unsure])];
  const nextStep =
    view.next_step && h("div.next-step", h("h3", say("plan.next")), h("p", withWholeDates(view.next_step)));
  return h(
    "section.card",
    h("p.request", h("strong", view.heading), " ", h("span", view.period)),
    h("h2", plan?.title ?? say("plan.stay"), h("span.badge", say("plan.recommended"))),
    h("p.net", h("small", say("plan.net")), " ", h("b", net)),
    plan
      ? [planFigures(plan, context), nextStep, planBody(plan, context), fold(say("plan.why"), why)]
      : [h("div.why", why), warnings(view.plans[view.recommended], say)],
  );
}

function otherPlan(plan, leading, context) {
  const { say, data, language } = context;
  const difference = plan.figures.net - (leading?.figures ?? data.present).net;
  const gap = `${difference < 0 ? "−" : "+"}${won(Math.abs(difference), language)}`;
  const title = [h("strong", plan.title), h("b", plan.net), h("small", gap)];
  const onclick = () =>
    context.conversation.press(say("plan.chosen", { plan: plan.title }), { plan: plan.key });
  const choose = h("button.button.live", { onclick }, say("plan.choose"));
  return fold(title, [planFigures(plan, context), planBody(plan, context), choose]);
}
