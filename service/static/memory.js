// What a desk remembers of this browser's user, and the dialog that shows and erases it.

import { call } from "./api.js";
import { byId, h } from "./dom.js";
import { browser } from "./storage.js";
import { explain, t } from "./texts.js";

export const memoryId = (desk) => browser.get(`memory.${desk}`);
export const keepMemoryId = (desk, id) => browser.set(`memory.${desk}`, id);

/** The remembered values, or none if they can't be had: the server applies them either way. */
export async function remembered(desk) {
  const id = memoryId(desk);
  const memory = id && (await call("GET", `memory/${encodeURIComponent(id)}`).catch(() => null));
  return memory?.values ?? {};
}

export async function showMemory(desk) {
  byId("erase-memory").onclick = () => {
    byId("close-memory").focus();
    ask("DELETE", desk, "erased");
  };
  draw({}, t(memoryId(desk) ? "loading" : "nothingRemembered"));
  byId("memory").showModal();
  await ask("GET", desk, "nothingRemembered");
}

async function ask(method, desk, whenGone) {
  const id = memoryId(desk);
  try {
    const { values } = id ? await call(method, `memory/${encodeURIComponent(id)}`) : {};
    if (values) return draw(values, t("memoryNote"), true);
  } catch (error) {
    if (error.code !== "unknown_memory") return draw({}, explain(error), true);
  }
  keepMemoryId(desk, null);
  draw({}, t(whenGone));
}

function draw(values, note, canErase = false) {
  const rows = Object.entries(values).map(([name, value]) =>
    h("div", h("dt", t(`remembered.${name}`) ?? name), h("dd", worded(value))),
  );
  byId("memory-values").replaceChildren(...rows);
  byId("memory-note").textContent = note;
  byId("erase-memory").hidden = !canErase;
}

function worded(value) {
  if (Array.isArray(value)) return value.map(worded).join(", ") || t("values.none");
  return typeof value === "object" ? JSON.stringify(value) : (t(`values.${value}`) ?? String(value));
}
