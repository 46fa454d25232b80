// A dialog that fills a phone's screen. It exists only while it is open.

import { h, icon } from "../dom.js";
import { t } from "../texts.js";

/** `name` is its class, and the key of its title. */
export function openSheet(name, content) {
  const close = h(
    "button.button.quiet",
    { "aria-label": t("close"), onclick: () => sheet.close() },
    icon("close"),
  );
  const attributes = { "aria-label": t(name), onclose: () => sheet.remove() };
  const sheet = h(`dialog.sheet.${name}`, attributes, h("header", h("h2", t(name)), close), content);
  document.body.append(sheet);
  sheet.showModal();
  return sheet;
}

export function fold(title, content, { open = false } = {}) {
  return h("details.fold", { open }, h("summary", h("span", title), icon("next")), content);
}
