// One message on its way to the server. It keeps its request id, so it can be sent any number of times.

import { chat, newRequestId } from "./api.js";
import { keepMemoryId, memoryId } from "./memory.js";
import { userMessage } from "./messages.js";

const SLOW_MS = 15_000;

export class Turn {
  #fields;
  #attempt = new AbortController();

  /** `fields` are those of POST /api/chat. */
  constructor(fields) {
    this.#fields = { ...fields, request_id: newRequestId() };
    this.text = fields.message;
    this.isTyped = !fields.set;
    this.element = userMessage(fields.message);
  }

  /** Gives the reply. When the server falls silent, `listen` hears "slow", and the wait goes on. */
  async send(listen) {
    const { desk } = this.#fields;
    const remembered = memoryId(desk);
    try {
      const reply = await this.#stream({ ...this.#fields, memory_id: remembered }, listen);
      if (reply.memory_id !== remembered) keepMemoryId(desk, reply.memory_id);
      return reply;
    } catch (error) {
      if (error.code !== "unknown_memory" || !remembered) throw error;
      keepMemoryId(desk, null);
      return this.send(listen);
    }
  }

  /** Stops waiting. The server may still answer, and then gives that answer to the next attempt. */
  giveUp() {
    this.#attempt.abort();
  }

  async #stream(body, listen) {
    let timer;
    const watch = () => {
      clearTimeout(timer);
      timer = setTimeout(() => listen("slow"), SLOW_MS);
    };
    const hear = (event, data) => {
      watch();
      listen(event, data);
    };
    this.#attempt = new AbortController();
    watch();
    try {
      return await chat(body, hear, this.#attempt.signal);
    } finally {
      clearTimeout(timer);
    }
  }
}
