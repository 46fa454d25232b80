// Where the money is on each day of a plan: stacked bands, and a slider that reads one day out.

import { h, svg } from "../dom.js";
import { day, daysAfter, daysBetween, spokenWon } from "./units.js";

const COLOURS = 6;

export function balanceChart(plan, { say, data, language }) {
  const [first, last] = [data.starts_on, data.ends_on];
  const length = daysBetween(first, last);
  const series = seriesOf(plan, say);
  const changes = series.flatMap((each) => each.balances.map((balance) => balance.from));
  const starts = [...new Set([first, ...changes])].filter((on) => first <= on && on < last).sort();
  const total = (on) => series.reduce((sum, each) => sum + balanceOn(each, on), 0);
  const most = Math.max(1, ...starts.map(total));

  const column = (on, index) => {
    const place = { x: daysBetween(first, on), width: daysBetween(on, starts[index + 1] ?? last) };
    let y = 100;
    return series.map((each) => {
      const height = (100 * balanceOn(each, on)) / most;
      y -= height;
      return height > 0 && svg(`rect.${each.colour}`, { ...place, y, height });
    });
  };
  const cursor = svg("line", { y1: 0, y2: 100 });
  const frame = { viewBox: `0 0 ${length} 100`, preserveAspectRatio: "none", "aria-hidden": true };
  const drawing = svg("svg", frame, starts.map(column), cursor);
  const slider = h("input", {
    type: "range",
    min: 0,
    max: length - 1,
    value: 0,
    "aria-label": say("chart.day"),
  });
  const title = h("h4");
  const sums = series.map(() => h("dd"));
  const legend = series.map((each, index) => h("div", h(`dt.${each.colour}`, each.name), sums[index]));

  const readOut = () => {
    const on = daysAfter(first, slider.valueAsNumber);
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, slider.valueAsNumber + 0.5);
    title.textContent = day(on, language);
    slider.setAttribute("aria-valuetext", title.textContent);
    series.forEach((each, index) => (sums[index].textContent = spokenWon(balanceOn(each, on), language)));
  };
  slider.oninput = readOut;
  readOut();
  const axis = h("p.axis", h("span", first), h("span", last));
  return h(
    "div.chart",
    h("p.axis", h("span", spokenWon(most, language)), h("span", say("chart.hint"))),
    h("div.plot", drawing, slider),
    axis,
    title,
    h("dl", legend),
  );
}

/** The accounts that the plan lists, and the present one if any money is ever in it. */
function seriesOf({ accounts, figures }, say) {
  const series = accounts.map(({ name, product_id: id }, index) => ({
    name,
    colour: `colour-${index % COLOURS}`,
    balances: figures.accounts.find((account) => account.product_id === id).balances,
  }));
  const present = {
    name: say("chart.present"),
    colour: "colour-present",
    balances: figures.waiting_balances,
  };
  return present.balances.some((balance) => balance.amount > 0) ? [...series, present] : series;
}

function balanceOn({ balances }, on) {
  return balances.findLast((balance) => balance.from <= on)?.amount ?? 0;
}
