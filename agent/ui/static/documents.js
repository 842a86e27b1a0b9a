// Adding, listing, moving and searching documents. Files come from the Documents tab or are attached in the chat.

import * as pin from "./pin.js";
import { $, call, clone, complain, given, line, replies } from "./wire.js";

/** Files go one at a time: a browser has few connections, and the chat needs one. */
let queue = Promise.resolve();
let attaching = Promise.resolve();

export const actions = {
  async remove({ dataset }) {
    await call("documents/remove", { document: dataset.document });
    pin.show();
    for (const id of ["found", "added", "attached"]) $(id).replaceChildren();
  },
  forget: (button) => button.closest("li").remove(),
};

export function start() {
  for (const input of [$("add"), $("attach")]) {
    input.addEventListener("change", () => {
      add(input.files, input === $("attach"));
      input.value = "";
    });
  }
  $("message").addEventListener("paste", ({ clipboardData }) => {
    if (!clipboardData.getData("text")) add(clipboardData.files, true);
  });
  for (const view of [$("view-chat"), $("view-documents")]) {
    view.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
    view.addEventListener("drop", (event) => {
      if (event.dataTransfer.files.length) event.preventDefault();
      add(event.dataTransfer.files, view === $("view-chat"));
    });
  }
  $("library").addEventListener("change", ({ target: { dataset, value } }) =>
    call("documents/move", { document: dataset.document, collection: value }).then(pin.show, complain),
  );
  $("search").addEventListener("submit", (event) => {
    event.preventDefault();
    call("documents/search", { query: event.target.querySelector("input").value }).catch(complain);
  });
}

export const list = () =>
  call("documents/list").then(pin.show, (error) => $("library").replaceChildren(line("fault", error.message)));

const unsent = () => Array.from($("attached").querySelectorAll("li:not([data-sent])"));

/** The names of the files that the next message is about. A refused one counts, so that the answer can say so. */
export const attached = () => unsent().map((row) => row.querySelector("b").textContent);

/** Hand the attachments to a message, which waits until they are `uploaded`. */
export function takeAttachments() {
  const rows = unsent();
  for (const row of rows) row.dataset.sent = "";
  return {
    uploaded: attaching.then(() => rows.forEach((row) => row.matches(".added") && row.remove())),
    putBack() {
      for (const row of rows) delete row.dataset.sent;
      $("attached").prepend(...rows);
    },
  };
}

function add(files, inChat) {
  for (const file of files) {
    const row = $(inChat ? "attached" : "added").appendChild(clone("upload"));
    row.querySelector("b").textContent = file.name;
    const collection = inChat ? "" : $("into").value;
    queue = queue.then(() => upload(file, collection, row));
    if (inChat) attaching = queue;
  }
}

async function upload(file, collection, row) {
  const end = (className, text) => {
    row.className = className;
    row.querySelector("span").textContent = text;
  };
  try {
    if (file.size > Number(given("maxFile"))) throw new Error(given("tooLarge", file.name));
    for await (const { progress, added } of replies(`documents/add?${new URLSearchParams({ collection })}`, file)) {
      if (progress) row.querySelector("progress").value = progress;
      if (added) end("added", added);
    }
    await list();
  } catch (error) {
    end("refused", error.message.replace(`${file.name}: `, ""));
  }
}
