// The collection or file that a conversation is pinned to. The browser remembers it for each conversation.

import { $, browser, conversation } from "./wire.js";

const pins = () => JSON.parse(browser.get("pins") ?? "{}");
const pinned = () => pins()[conversation()] ?? "";
const keep = (id, name) => browser.set("pins", JSON.stringify({ ...pins(), [id]: name || undefined }));

export const forget = (id) => keep(id, "");

/** What a message is sent with. */
export const documents = () => (pinned() ? [pinned()] : null);

export function start() {
  $("pin").addEventListener("change", () => keep(conversation(), $("pin").value));
  show();
}

/** A pin on something that is gone stays, and is refused by name: falling back to all documents would mislead. */
export function show() {
  const name = pinned();
  if (!Array.from($("pin").options).some(({ value }) => value === name)) $("pin").add(new Option(name, name));
  $("pin").value = name;
}
