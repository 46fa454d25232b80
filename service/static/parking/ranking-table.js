// The ranking's rows, with a search by name and a choice of rows to compare.

import { fill, h } from "../dom.js";
import { t } from "../texts.js";
import { bankName } from "./catalog.js";
import * as field from "./fields.js";
import { fold } from "./sheet.js";
import { percent, spokenWon, won } from "./units.js";

const FIRST_ROWS = 10;

export class RankingTable {
  #ranking = null;
  #showsAll = false;
  #picked = new Set();
  #search = h("input", {
    type: "search",
    placeholder: t("ranking.search"),
    "aria-label": t("ranking.search"),
  });
  #compare = field.check(t("ranking.compare"), false);
  #results = h("div.results");
  #count = h("p.unseen", { role: "status" });

  constructor() {
    const finder = h("div.finder", { oninput: () => this.#draw() }, this.#search, this.#compare.element);
    this.element = h("div", finder, this.#count, this.#results);
    this.say(t("loading"));
  }

  say(text, button) {
    this.#ranking = null;
    this.#results.ariaBusy = false;
    this.#count.textContent = text;
    fill(this.#results, h("p.hint", text), button);
  }

  markStale() {
    this.#results.ariaBusy = true;
  }

  show(ranking) {
    this.#ranking = ranking;
    this.#results.ariaBusy = false;
    this.#draw();
  }

  #draw() {
    if (!this.#ranking) return;
    const ranked = this.#ranking.products.map((product, index) => ({ ...product, rank: index + 1 }));
    const found = ranked.filter((product) => this.#isWanted(product));
    const shown = this.#showsAll ? found : found.slice(0, FIRST_ROWS);
    const showAll = () => {
      this.#showsAll = true;
      this.#draw();
      this.#results.querySelectorAll("tbody input")[FIRST_ROWS].focus();
    };
    const headings = ["rank", "product", "net"].map((key) => h("th", { scope: "col" }, t(`ranking.${key}`)));
    const table = h(
      "table",
      h("thead", h("tr", headings)),
      h(
        "tbody",
        shown.map((product) => this.#row(product)),
      ),
    );
    const none = t(this.#compare.read() && !this.#picked.size ? "ranking.nonePicked" : "ranking.none");
    this.#count.textContent = t("ranking.count", { count: found.length });
    fill(
      this.#results,
      found.length ? table : h("p.hint", none),
      shown.length < found.length &&
        h("button.button", { onclick: showAll }, t("ranking.all", { count: found.length })),
      h(
        "p.hint",
        t("ranking.notice", { day: this.#ranking.as_of, sources: this.#ranking.sources.join(", ") }),
      ),
    );
  }

  #isWanted(product) {
    if (this.#compare.read()) return this.#picked.has(product.id);
    const plain = (text) => text.normalize("NFKC").toLowerCase();
    const names = plain([product.bank, product.bank_en, product.name].join("")).replace(/\s/g, "");
    return plain(this.#search.value)
      .split(/\s+/)
      .every((word) => names.includes(word));
  }

  #row(product) {
    const onchange = (event) =>
      event.target.checked ? this.#picked.add(product.id) : this.#picked.delete(product.id);
    const label = t("ranking.pick", { name: `${bankName(product)} ${product.name}` });
    const pick = h("input", {
      type: "checkbox",
      checked: this.#picked.has(product.id),
      "aria-label": label,
      onchange,
    });
    return h(
      "tr",
      h("td", h("label", h("b", product.rank), pick)),
      h(
        "th",
        { scope: "row" },
        h("small", bankName(product)),
        h("strong", product.name),
        terms(product, this.#ranking),
      ),
      h("td", h("b", won(product.net)), h("small", t("ranking.perDay", { net: won(product.net_per_day) }))),
    );
  }
}

function terms(product, { amount }) {
  const { conditions, notes } = product;
  const bare = { rate: percent(product.rate_without_bonuses), net: won(product.net_without_bonuses) };
  const caution = (key, values) => h("p.caution", t(key, values));
  return [
    h("p", t("ranking.rate", { rate: percent(product.rate) }), " · ", t(`payout.${product.payout}`)),
    product.net_without_bonuses !== product.net && h("p", t("ranking.bare", bare)),
    conditions.length > 0 && h("small", t("ranking.conditions", { conditions: conditions.join(", ") })),
    product.placed < amount && caution("ranking.placed", { amount: spokenWon(product.placed) }),
    product.unprotected > 0 && caution("ranking.unprotected", { amount: spokenWon(product.unprotected) }),
    product.stale && caution("ranking.stale", { day: product.as_of }),
    notes.length > 0 &&
      fold(
        t("ranking.notes", { count: notes.length }),
        notes.map((note) => h("small", note)),
      ),
  ];
}
