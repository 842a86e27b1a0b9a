// Adding, listing and searching documents. Files come from the Documents tab or are attached in the chat.

import { $, call, clone, complain, given, line, replies } from "./wire.js";

/** Files go one at a time: a browser has few connections, and the chat needs one. */
let queue = Promise.resolve();
let attaching = Promise.resolve();

export const actions = {
  async remove({ dataset }) {
    await call("documents/remove", { document: dataset.document });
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
  $("search").addEventListener("submit", (event) => {
    event.preventDefault();
    call("documents/search", { query: event.target.querySelector("input").value }).catch(complain);
  });
}

export const list = () =>
  call("documents/list").catch((error) => $("library").replaceChildren(line("fault", error.message)));

/** A message is likely about the files attached to it, so it waits for them. */
export async function attachments() {
  await attaching;
  for (const row of $("attached").querySelectorAll(".added")) row.remove();
}

function add(files, inChat) {
  for (const file of files) {
    const row = $(inChat ? "attached" : "added").appendChild(clone("upload"));
    row.querySelector("b").textContent = file.name;
    queue = queue.then(() => upload(file, row));
    if (inChat) attaching = queue;
  }
}

async function upload(file, row) {
  const end = (className, text) => {
    row.className = className;
    row.querySelector("span").textContent = text;
  };
  try {
    if (file.size > Number(given("maxFile"))) throw new Error(given("tooLarge", file.name));
    for await (const { progress, added } of replies("documents/add", file)) {
      if (progress) row.querySelector("progress").value = progress;
      if (added) end("added", added);
    }
    if (!$("view-documents").hidden) await list();
  } catch (error) {
    end("refused", error.message.replace(`${file.name}: `, ""));
  }
}
