// The page's side of the widget. Inside widget.js's frame it runs at /embed.

export const isEmbedded = location.pathname === "/embed";

// Session ids come in the fragment, which no server's log sees.
const fragment = new URLSearchParams(isEmbedded ? location.hash.slice(1) : "");

/** The session that the site's backend started for its user. */
export const givenSession = fragment.get("session");

/** A visitor's last session. The site keeps it, because a browser may refuse storage to a frame. */
export const earlierSession = fragment.get("earlier");

/** Only an allowed origin can be the parent. */
export function tellHost(type, details) {
  if (isEmbedded) parent.postMessage({ type, ...details }, "*");
}
