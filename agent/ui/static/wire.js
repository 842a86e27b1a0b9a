// Talking to the server, and what the browser remembers.

export const $ = (id) => document.getElementById(id);

/** A limit or a sentence that the server put on the page, with `{}` filled in. */
export const given = (key, value) => $("switchboard").dataset[key].replace("{}", () => value);

export const clone = (template) => $(template).content.firstElementChild.cloneNode(true);

export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Storage that a private window or an embedding page may refuse. Then it lasts as long as the page. */
function memory(kind) {
  const held = {};
  return {
    get(key) {
      try {
        held[key] ??= window[kind].getItem(`switchboard-${key}`);
      } catch {}
      return held[key];
    },
    set(key, value) {
      held[key] = value;
      try {
        window[kind].setItem(`switchboard-${key}`, value);
      } catch {}
      return value;
    },
  };
}

export const browser = memory("localStorage");
export const tab = memory("sessionStorage");

export const conversation = () => browser.get("conversation") ?? browser.set("conversation", randomId());

/** Leave nothing of the last user's, on the screen or in this tab's storage. */
export function signedOut() {
  tab.set("draft", "");
  for (const box of document.querySelectorAll("textarea")) box.value = "";
  // Hidden and not emptied: scripts run on until the reload, and must still find their elements.
  document.body.style.setProperty("display", "none", "important");
  location.reload();
}

/** Post to one of the page's routes, and yield each reply. A failure throws an Error worded for the user. */
export async function* replies(route, body = {}, signal) {
  const isFile = body instanceof File;
  const url = new URL(`page/${route}`, document.baseURI);
  if (isFile) url.searchParams.set("name", body.name);
  const headers = {
    "Content-Type": isFile ? "application/octet-stream" : "application/json",
    "X-Switchboard-Token": browser.get("token") ?? browser.set("token", randomId()),
    "X-Language": navigator.language,
    "X-Timezone": Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  try {
    const response = await fetch(url, { method: "POST", headers, signal, body: isFile ? body : JSON.stringify(body) });
    if (response.status === 401 && $("switchboard")?.dataset.login) signedOut();
    for await (const reply of read(response)) {
      if (reply.error) throw new Error(reply.error);
      yield reply;
    }
  } catch (error) {
    throw error instanceof TypeError ? new Error(given("offline")) : error;
  }
}

async function* read(response) {
  const type = response.headers.get("content-type") ?? "";
  if (type.includes("json")) return yield await response.json();
  if (!type.includes("event-stream")) return yield { error: given(response.status > 500 ? "offline" : "failed") };
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}

/** Post to a route that replies once, and do what the reply says. */
export async function call(route, body, signal) {
  const { value: reply } = await replies(route, body, signal).next();
  for (const [id, html] of Object.entries(reply.fill ?? {})) fill($(id), html);
  if (reply.file) save(reply.file);
  return reply;
}

const filled = new WeakMap();

/** Content that has not changed is left alone, with its focus and selection. */
function fill(element, html) {
  if (filled.get(element.firstChild) === html) return;
  element.innerHTML = html;
  if (element.firstChild) filled.set(element.firstChild, html);
}

export function save({ name, media_type, content }) {
  const href = URL.createObjectURL(new Blob([content], { type: media_type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function line(className, textContent) {
  return Object.assign(document.createElement("p"), { className, textContent });
}

export function complain(error) {
  if (error.name === "AbortError") return;
  $("notice").querySelector("span").textContent = error.message;
  $("notice").showPopover();
}

export const dismiss = () => $("notice").hidePopover();

/** Do a dialog's work. Its buttons rest meanwhile, and a failure is told beside them. */
export async function within(dialog, work) {
  const [fault, buttons] = [dialog.querySelector(".fault"), dialog.querySelector(".buttons")];
  fault.textContent = "";
  buttons.classList.add("working");
  for (const button of buttons.querySelectorAll(":not(.quiet)")) button.disabled = true;
  await work().catch((error) => (fault.textContent = error.message));
  buttons.classList.remove("working");
  for (const button of buttons.children) button.disabled = false;
}
