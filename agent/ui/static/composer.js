// The message box: sending, the hint, and keeping what was typed.

import { append, attend } from "./chat.js";
import { attached, takeAttachments } from "./uploads.js";
import * as pin from "./pin.js";
import { $, call, complain, conversation, dismiss, given, tab } from "./wire.js";

const HINT_DELAY_MS = 250;
const MAX_HINTED = 2000;
const IME_KEY = 229;

const box = () => $("message").firstElementChild;
const context = () => ({ conversation: conversation(), documents: pin.documents(), attached: attached() });
let hinting = null;

export const actions = {
  async example({ dataset }) {
    await send(dataset.message);
    attend($("chat").lastElementChild);
  },
};

export function start() {
  write(tab.get("draft") ?? "");
  box().addEventListener("input", changed);
  for (const select of [$("picker"), $("pin")]) select.addEventListener("change", changed);
  box().addEventListener("keydown", (event) => {
    // Safari ends the composition before the key that ended it arrives, and marks that key with this code alone.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === IME_KEY) return;
    event.preventDefault();
    $("composer").requestSubmit();
  });
  $("composer").addEventListener("submit", (event) => {
    event.preventDefault();
    submit().catch(complain);
  });
  if (matchMedia("(pointer: fine)").matches) box().focus();
}

async function submit() {
  const message = box().value;
  if (!message.trim()) return;
  const length = Array.from(message).length;
  if (length > Number(given("maxMessage"))) throw new Error(given("tooLong", length.toLocaleString("en")));
  dismiss();
  write("");
  await send(message);
}

/** A message that got no decision, whatever the cause, goes back into the box. */
async function send(message) {
  const tool = $("picker").value;
  $("picker").value = "";
  const body = { message, tool, ...context() };
  const attachments = takeAttachments();
  let taken = false;
  try {
    taken = await append("send", body, attachments.uploaded);
  } finally {
    if (!taken) {
      attachments.putBack();
      $("picker").value = tool;
      write([message, box().value].filter(Boolean).join("\n"));
    }
  }
}

function write(text) {
  box().value = text;
  changed();
}

function changed() {
  const message = tab.set("draft", box().value);
  box().style.height = "";
  if (message) box().style.height = `${box().scrollHeight}px`;
  hinting?.abort();
  if (!message.trim() || message.length > MAX_HINTED || $("picker").value) return $("hint").replaceChildren();
  const { signal } = (hinting = new AbortController());
  setTimeout(() => {
    if (signal.aborted) return;
    call("hint", { message, ...context() }, signal).catch(() => {
      if (!signal.aborted) $("hint").replaceChildren();
    });
  }, HINT_DELAY_MS);
}
