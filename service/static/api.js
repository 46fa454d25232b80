// The service's HTTP API. Whatever goes wrong on the way is thrown as a Problem.

import { askForKey } from "./dialogs.js";
import { givenSession, isEmbedded } from "./embedding.js";
import { tab } from "./storage.js";

const PATIENCE_MS = 15_000;

export class Problem extends Error {
  constructor(code, detail = code, status = 0) {
    super(detail);
    Object.assign(this, { code, status });
  }
}

export const sessionPath = (id) => `sessions/${encodeURIComponent(id)}`;

export async function call(method, path, body) {
  return (await request(method, path, body)).json().catch(disconnected);
}

export async function download(path) {
  return (await request("GET", path)).blob().catch(disconnected);
}

/** Takes one turn and gives its reply. `listen(event, data)` hears handoffs and text as they happen. */
export async function chat(message, listen, signal) {
  for await (const [event, data] of events("POST", "chat/stream", message, signal)) {
    if (event === "done") return data;
    if (event === "error") throw new Problem(data.code, data.detail, data.status);
    listen(event, data);
  }
  throw new Problem("network");
}

/** Server-sent events as `[name, data]`, where a keep-alive has neither. EventSource can't send a key. */
export async function* events(method, path, body, signal) {
  const response = await request(method, path, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read().catch(disconnected);
    if (done) return;
    const blocks = (unfinished + value).split("\n\n");
    unfinished = blocks.pop();
    for (const block of blocks) {
      // Split by hand: to a regular expression, U+2028 in a message would end the line.
      const lines = block.split("\n");
      const field = (name) =>
        lines
          .find((line) => line.startsWith(name))
          ?.slice(name.length)
          .trim();
      yield [field("event:"), JSON.parse(field("data:") || "null")];
    }
  }
}

/** crypto.randomUUID is missing on plain http. */
export function newRequestId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A caller that gives a `signal` decides for itself how long to wait. */
async function request(method, path, body, signal) {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: headers(),
    body: JSON.stringify(body),
    signal: signal ?? AbortSignal.timeout(PATIENCE_MS),
  }).catch(disconnected);
  if (response.ok) return response;
  // A proxy's error page is no JSON.
  const { code = "unavailable", detail } = await response.json().catch(() => ({}));
  // The visitors of another site are never asked for the key.
  const hasNewKey = code === "api_key_required" && !isEmbedded && (await askForKey());
  if (hasNewKey) return request(method, path, body, signal);
  throw new Problem(code, detail, response.status);
}

function headers() {
  const found = { "Content-Type": "application/json" };
  if (tab.get("key")) found.Authorization = `Bearer ${tab.get("key")}`;
  return found;
}

function disconnected(error) {
  throw new Problem(error.name === "TimeoutError" ? "timeout" : "network");
}
