// Files on their way in. The server does the work, and this tab remembers which uploads to ask it about.

import { $, call, clone, given, tab } from "./wire.js";

const POLL_MS = 250;
/** Files that the server holds for us at once. The rest wait here. */
const AHEAD = 8;

let sending = Promise.resolve();
let added = () => {};
let isPolling = false;

const rows = (filter = "") => Array.from(document.querySelectorAll(`.uploads li${filter}`));
const unsent = () => Array.from($("attached").querySelectorAll("li:not([data-sent])"));
const isOver = (row) => !row.isConnected || row.matches(".added, .refused");
const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

export const actions = {
  async settle(button) {
    const row = button.closest("li");
    await call("documents/choose", { upload: row.dataset.upload, choice: button.dataset.choice });
    row.className = "working";
    poll();
  },
  /** It cancels an upload under way, and takes an attachment out of the documents again. */
  async forget(button) {
    const row = button.closest("li");
    const takesBack = row.dataset.upload && (!isOver(row) || unsent().includes(row));
    row.remove();
    remember();
    if (takesBack) await call("documents/cancel", { upload: row.dataset.upload }).then(added);
  },
};

/** `onAdded` is called whenever the documents have changed. */
export function start(onAdded) {
  added = onAdded;
  for (const [upload, list] of JSON.parse(tab.get("uploads") || "[]")) {
    Object.assign($(list).appendChild(clone("upload")), { className: "working" }).dataset.upload = upload;
  }
  poll();
}

export function add(files, inChat) {
  for (const file of files) {
    const row = $(inChat ? "attached" : "added").appendChild(clone("upload"));
    row.querySelector("b").textContent = file.name;
    const collection = inChat ? "" : $("into").value;
    sending = sending.then(() => send(file, collection, row));
  }
}

export function clearFinished() {
  for (const row of rows().filter(isOver)) row.remove();
  remember();
}

/** The names of the files that the next message is about. A refused one counts, so that the answer can say so. */
export const attached = (own = unsent()) => own.map((row) => row.querySelector("b").textContent).filter(Boolean);

/** Hand the attachments to a message, which waits until they are `uploaded`, and learns their names then. */
export function takeAttachments() {
  const own = unsent();
  for (const row of own) row.dataset.sent = "";
  async function uploaded() {
    while (!own.every(isOver)) await pause();
    const names = attached(own.filter((row) => row.isConnected));
    for (const row of own) if (row.matches(".added") && !row.querySelector("em")) row.remove();
    remember();
    return { attached: names };
  }
  return {
    uploaded: uploaded(),
    putBack() {
      for (const row of own) delete row.dataset.sent;
      $("attached").prepend(...own);
    },
  };
}

async function send(file, collection, row) {
  while (rows(".working").length >= AHEAD) await pause();
  try {
    if (file.size > Number(given("maxFile"))) throw new Error(given("tooLarge", file.name));
    if (!row.isConnected) return;
    const { upload } = await call(`documents/add?${new URLSearchParams({ collection })}`, file);
    if (!row.isConnected) return await call("documents/cancel", { upload });
    Object.assign(row, { className: "working" }).dataset.upload = upload;
    remember();
    poll();
  } catch (error) {
    row.className = "refused";
    row.querySelector("span").textContent = error.message.replace(`${file.name}: `, "");
  }
}

async function poll() {
  if (isPolling) return;
  isPolling = true;
  for (let working; (working = rows(".working")).length; await pause()) {
    const ids = working.map((row) => row.dataset.upload);
    const { uploads } = await call("documents/uploads", { ids }).catch(() => ({}));
    if (!uploads) continue;
    if (Object.values(uploads).some(({ state }) => state === "added")) await added();
    for (const row of working) {
      const upload = uploads[row.dataset.upload];
      if (!upload || upload.state === "cancelled") row.remove();
      else [row.className, row.firstElementChild.innerHTML] = [upload.state, upload.html];
    }
    remember();
  }
  isPolling = false;
}

function remember() {
  const kept = rows("[data-upload]").filter((row) => !isOver(row) || unsent().includes(row));
  tab.set("uploads", JSON.stringify(kept.map((row) => [row.dataset.upload, row.parentElement.id])));
}
