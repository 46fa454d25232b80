// Keeps a session's event stream open, so that what a person writes shows at once.

import { events, sessionPath } from "./api.js";

const SILENCE_MS = 50_000; // The server sends a keep-alive every 15 s.
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8_000;

/**
 * Calls `hear(event, data)` until `signal` aborts or the session is gone.
 *
 * `after()` gives the number of the last message shown. If `hear` throws, the stream starts again from there.
 */
export async function follow(sessionId, after, hear, signal) {
  let pause = FIRST_PAUSE_MS;
  while (!signal.aborted) {
    if (document.hidden) {
      await next(document, "visibilitychange");
      continue;
    }
    const connection = connect(signal);
    try {
      const path = `${sessionPath(sessionId)}/events?after=${after()}`;
      for await (const [event, data] of events("GET", path, undefined, connection.signal)) {
        connection.isAlive();
        await hear(event, data);
        if (event === "gone") return;
        pause = FIRST_PAUSE_MS;
      }
    } catch (error) {
      if (error.code === "unknown_session") return hear("gone");
      if (error.code === "api_key_required") return;
    } finally {
      connection.close();
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
    pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
  }
}

/** Ends with silence, and when the tab is hidden: a browser has only six connections to a host. */
function connect(signal) {
  const controller = new AbortController();
  const close = () => controller.abort();
  let timer;
  const isAlive = () => {
    clearTimeout(timer);
    timer = setTimeout(close, SILENCE_MS);
  };
  signal.addEventListener("abort", close, { signal: controller.signal });
  document.addEventListener("visibilitychange", close, { signal: controller.signal });
  isAlive();
  return { signal: controller.signal, isAlive, close };
}

function next(target, event) {
  return new Promise((resolve) => target.addEventListener(event, resolve, { once: true }));
}
