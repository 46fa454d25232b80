// Sums, rates and days as the reader's language writes them.

import { language, textIn } from "../texts.js";

const DAY_MS = 86_400_000;
const KOREA_AHEAD_MS = 9 * 3_600_000;

export const grouped = (number) => number.toLocaleString("en-US");
export const won = (amount, tongue = language) => textIn(tongue, "won", { amount: grouped(amount) });
export const percent = (rate) => `${Number(rate).toLocaleString("en-US", { maximumFractionDigits: 2 })}%`;

/** Exact, but in the units that people count in: 1억 2,000만원, or 120 million won. */
export function spokenWon(amount, tongue = language) {
  if (amount === 0) return won(amount, tongue);
  if (tongue === "en") {
    const isRound = amount >= 1e6 && amount % 1e4 === 0;
    return isRound ? textIn("en", "millions", { count: grouped(amount / 1e6) }) : won(amount, "en");
  }
  const parts = [
    [Math.floor(amount / 1e8), "억"],
    [Math.floor(amount / 1e4) % 1e4, "만"],
    [amount % 1e4, ""],
  ];
  const words = parts.filter(([count]) => count > 0).map(([count, unit]) => grouped(count) + unit);
  return textIn("ko", "won", { amount: words.join(" ") });
}

export function day(iso, tongue = language) {
  const format = { year: "numeric", month: "short", day: "numeric", weekday: "short", timeZone: "UTC" };
  return new Date(iso).toLocaleDateString(tongue, format);
}

export const today = () => new Date(Date.now() + KOREA_AHEAD_MS).toISOString().slice(0, 10);
export const daysBetween = (first, last) => (Date.parse(last) - Date.parse(first)) / DAY_MS;
export const daysAfter = (iso, days) => new Date(Date.parse(iso) + days * DAY_MS).toISOString().slice(0, 10);
