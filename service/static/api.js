// The service's HTTP API. Whatever goes wrong on the way is thrown as a Problem.

import { askForKey } from "./key.js";
import { tab } from "./storage.js";

export class Problem extends Error {
  constructor(code, detail = code) {
    super(detail);
    this.code = code;
  }
}

function disconnected() {
  throw new Problem("network");
}

async function request(method, path, body, signal) {
  const key = tab.get("key");
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const options = { method, headers, signal, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, options).catch(disconnected);
  if (response.ok) return response;
  // A proxy's error page is no JSON.
  const { code = "unavailable", detail } = await response.json().catch(() => ({}));
  if (code === "api_key_required" && (await askForKey())) return request(method, path, body, signal);
  throw new Problem(code, detail);
}

export async function call(method, path, body) {
  return (await request(method, path, body)).json().catch(disconnected);
}

/** Takes one turn and gives its reply. `listen(event, data)` hears handoffs and text as they happen. */
export async function chat(message, listen, signal) {
  const response = await request("POST", "chat/stream", message, signal);
  for await (const [event, data] of events(response)) {
    if (event === "done") return data;
    if (event === "error") throw new Problem(data.code, data.detail);
    listen(event, data);
  }
  return disconnected();
}

async function* events(response) {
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
      const field = (name) => lines.find((line) => line.startsWith(name))?.slice(name.length).trim();
      if (field("data:")) yield [field("event:"), JSON.parse(field("data:"))];
    }
  }
}

/** crypto.randomUUID is missing on plain http. */
export function newRequestId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
