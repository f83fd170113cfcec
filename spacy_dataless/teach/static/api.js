import { byId } from "./dom.js";

const STOPPED =
  "The teach command has stopped; see its terminal. Every answer that was shown as saved is on disk. " +
  "Run the command again, and open the address that it prints.";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function ask(route, body = {}) {
  let response, reply;
  try {
    response = await fetch(`/api/${route}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${encodeURIComponent(location.hash.slice(1))}` },
      body: JSON.stringify(body),
    });
    reply = await response.text();
  } catch {
    throw new Refusal(STOPPED, 0);
  }
  if (response.ok) return JSON.parse(reply);
  const explained = response.headers.get("Content-Type") === "application/json";
  const message = explained ? JSON.parse(reply).error : "That failed. The terminal says why.";
  throw new Refusal(message, response.status);
}

/** Asks like `ask`, but gives null for a reply that a later request has overtaken. */
export function latestOnly(route) {
  let latest = 0;
  return async (body) => {
    const own = ++latest;
    const reply = await ask(route, body);
    return own === latest ? reply : null;
  };
}

export function showProblem(message) {
  const banner = byId("problem");
  if (banner.textContent !== message) banner.textContent = message;
  banner.hidden = !message;
}

/** For what the person does: a refusal is shown until they do something else. */
export const action = (run) => async (...given) => {
  try {
    showProblem("");
    await run(...given);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showProblem(error.message);
  }
};
