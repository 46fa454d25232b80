// Puts the chat on another site: <script src="https://HOST/widget.js" data-desk="KEY" data-session="…">.
//
// The chat runs in a frame from HOST, which only the allowed origins may show. The button appears once the
// frame has spoken, so on any other site nothing does. This file stands alone: it runs in the site's page.

(() => {
  const STYLE = `
    :host { all: initial; }
    button, iframe { position: fixed; z-index: 2147483000; right: 20px; bottom: 20px; border: 0; }
    button {
      max-width: calc(100vw - 40px); min-height: 52px; padding: 0 22px; border-radius: 26px;
      background: var(--color, #1b64da); color: var(--ink, #fff); box-shadow: 0 4px 16px rgb(0 0 0 / 25%);
      font: 600 16px system-ui, sans-serif; cursor: pointer;
    }
    button.unread::after {
      position: absolute; top: -2px; right: -2px; width: 14px; height: 14px;
      border: 2px solid #fff; border-radius: 50%; background: #d92d20; content: "";
    }
    iframe {
      width: 400px; height: min(680px, 100dvh - 40px); border-radius: 20px;
      box-shadow: 0 8px 40px rgb(0 0 0 / 28%); visibility: hidden;
    }
    iframe.open { visibility: visible; }
    @media (max-width: 520px) {
      iframe { inset: 0; width: 100vw; height: 100dvh; border-radius: 0; }
    }`;

  const script = document.currentScript;
  const frame = document.createElement("iframe");
  const button = document.createElement("button");
  const kept = `chat ${script.src} ${script.dataset.desk ?? ""}`;
  let labels;

  /** Where the site may store nothing, a visitor's conversation lasts as long as the page. */
  function storage() {
    try {
      return localStorage;
    } catch {
      return null;
    }
  }

  function chatAddress() {
    const { desk, session, language } = script.dataset;
    const address = new URL("/embed", script.src);
    if (desk) address.searchParams.set("desk", desk);
    if (language) address.searchParams.set("language", language);
    address.hash = new URLSearchParams(session ? { session } : { earlier: storage()?.getItem(kept) ?? "" });
    return address;
  }

  const isOpen = () => frame.classList.contains("open");

  function setOpen(open) {
    frame.classList.toggle("open", open);
    button.hidden = open;
    setUnread(false);
    (open ? frame : button).focus();
  }

  function setUnread(isUnread) {
    button.classList.toggle("unread", isUnread);
    button.setAttribute("aria-label", isUnread ? labels.unread : labels.open);
  }

  function introduce(desk) {
    labels = desk.labels;
    frame.title = button.textContent = desk.title;
    button.style.setProperty("--color", desk.color || "");
    button.style.setProperty("--ink", desk.ink || "");
    button.hidden = isOpen();
    setUnread(button.classList.contains("unread"));
  }

  function hear({ source, origin, data }) {
    if (source !== frame.contentWindow || origin !== new URL(script.src).origin) return;
    if (data.type === "ready") introduce(data);
    if (data.type === "session") storage()?.setItem(kept, data.id);
    if (data.type === "close") setOpen(false);
    if (data.type === "unread") setUnread(!isOpen());
  }

  function mount() {
    const host = document.createElement("div");
    const shadow = host.attachShadow({ mode: "open" });
    // Unlike a <style>, a constructed sheet needs nothing from the site's content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    shadow.adoptedStyleSheets = [sheet];
    frame.src = chatAddress();
    button.hidden = true;
    button.onclick = () => setOpen(true);
    shadow.append(button, frame);
    addEventListener("message", hear);
    document.body.append(host);
  }

  if (document.body) mount();
  else addEventListener("DOMContentLoaded", mount);
})();
