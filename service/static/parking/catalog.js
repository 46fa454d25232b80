// The products that a saver can pick from.

import { call, sessionPath } from "../api.js";
import { givenSession } from "../embedding.js";
import { language } from "../texts.js";

/** A known user has no API key, and reaches the catalog through their session. */
export const PARKING = givenSession ? `${sessionPath(givenSession)}/parking` : "parking";

/** A product's or a ranked row's bank, in the page's language. */
export const bankName = (product) => (language === "en" && product.bank_en) || product.bank;

/** `banks` are options `[value, text]`, and `products` are the same in groups `[bank, options]`. */
export async function loadCatalog() {
  const { products, today } = await call("GET", `${PARKING}/products`);
  const sorted = products.toSorted((one, other) => bankName(one).localeCompare(bankName(other), language));
  const groups = [...Map.groupBy(sorted, (product) => product.bank).values()];
  const option = (product) => [product.id, `${bankName(product)} ${product.name}`];
  return {
    today,
    banks: groups.map(([first]) => [first.bank, bankName(first)]),
    products: groups.map((group) => [bankName(group[0]), group.map(option)]),
  };
}
