// The page's side of the widget. Inside widget.js's frame it runs at /embed.

export const isEmbedded = location.pathname === "/embed";

/** The session that the site's backend started. It comes in the fragment, which no server's log sees. */
export const givenSession = isEmbedded ? new URLSearchParams(location.hash.slice(1)).get("session") : null;

/** Only an allowed origin can be the parent, and nothing that is said in the chat goes to it. */
export function tellHost(type, details) {
  if (isEmbedded) parent.postMessage({ type, ...details }, "*");
}
