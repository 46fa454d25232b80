// Signing in, showing what the address names, and keeping it fresh.

import { byId, h } from "../dom.js";
import { chosenFilters, here, link } from "./address.js";
import { attempt, call, forgetToken, isSignedIn, signIn, typedName } from "./api.js";
import { offerChoices, showFilters } from "./filters.js";
import { attention, sessions } from "./lists.js";
import { redraw } from "./redraw.js";
import { openSession, refreshSession } from "./session.js";
import { summary } from "./summary.js";
import { learnNames } from "./words.js";

const TICK_MS = 2000;
const VIEWS = {
  attention: { title: "Attention", draw: attention, everyTicks: 1 },
  sessions: { title: "Sessions", draw: sessions, everyTicks: 5 },
  summary: { title: "Summary", draw: summary, everyTicks: 30 },
};

const viewName = () => (Object.hasOwn(VIEWS, here().view) ? here().view : "attention");
let isInside = false;
let latestAsked = 0;
let shownList = null;

function showReview(shown) {
  isInside = shown;
  for (const id of ["review", "views", "account"]) byId(id).hidden = !shown;
  byId("sign-in").hidden = shown;
}

async function enter() {
  await learnNames();
  offerChoices();
  showReview(true);
  showAddress();
}

function signOut(why = "") {
  forgetToken();
  showReview(false);
  openSession(null);
  byId("results").replaceChildren();
  byId("sign-in-problem").textContent = why;
  byId("name").value = typedName();
  byId("token").focus();
}

function showAddress() {
  if (!isInside) return;
  byId("review").dataset.view = viewName();
  byId("filters").hidden = viewName() === "attention";
  showFilters();
  openSession(here().session);
  const list = JSON.stringify([viewName(), chosenFilters(), here().page]);
  if (list !== shownList) byId("overview").scrollTop = 0;
  shownList = list;
  refresh();
}

function showViews(inbox) {
  const waiting = inbox.waiting > 0 && h("span.badge", { title: "Waiting for a person" }, inbox.waiting);
  const links = Object.entries(VIEWS).map(([view, { title }]) => {
    const anchor = link("a", view === "attention" ? {} : { view, ...chosenFilters() }, title, view === "attention" && waiting);
    if (view === viewName()) anchor.ariaCurrent = "page";
    return anchor;
  });
  redraw(byId("views"), links);
  document.title = `${inbox.waiting ? `(${inbox.waiting}) ` : ""}${VIEWS[viewName()].title} · Triage`;
}

async function refreshOverview(withResults) {
  const asked = withResults ? ++latestAsked : latestAsked;
  const inbox = await call("inbox");
  showViews(inbox);
  if (!withResults) return;
  const results = await VIEWS[viewName()].draw(inbox);
  if (isInside && asked === latestAsked) redraw(byId("results"), results);
}

function refresh(withResults = true) {
  // A problem with the results must stay on show until they are asked for again.
  const place = withResults || byId("overview-problem").textContent === "" ? byId("overview-problem") : h("p");
  return Promise.all([attempt(place, () => refreshOverview(withResults)), attempt(byId("session-problem"), refreshSession)]);
}

async function keepFresh() {
  for (let tick = 1; ; tick++) {
    await new Promise((resolve) => setTimeout(resolve, TICK_MS));
    if (isInside) await refresh(!document.hidden && tick % VIEWS[viewName()].everyTicks === 0);
  }
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(byId("sign-in-problem"), () => {
    const token = byId("token").value.trim();
    byId("token").value = "";
    signIn(token, byId("name").value.trim());
    return enter();
  });
});
byId("sign-out").addEventListener("click", () => signOut());
byId("refresh").addEventListener("click", () => refresh());
addEventListener("inboxchange", () => refresh());
addEventListener("refused", (event) => signOut(event.detail));
addEventListener("popstate", showAddress);

byId("name").value = typedName();
if (isSignedIn()) await attempt(byId("sign-in-problem"), enter);
showReview(isInside);
keepFresh();
