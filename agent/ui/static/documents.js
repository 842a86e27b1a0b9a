// Adding, listing, moving and searching documents. Files come from the Documents tab or are attached in the chat.

import * as pin from "./pin.js";
import * as uploads from "./uploads.js";
import { $, call, complain, line } from "./wire.js";

export const actions = {
  async remove({ dataset }) {
    await call("documents/remove", { document: dataset.document });
    pin.show();
    $("found").replaceChildren();
    uploads.clearFinished();
  },
};

export function start() {
  uploads.start(list);
  for (const input of [$("add"), $("attach")]) {
    input.addEventListener("change", () => {
      uploads.add(input.files, input === $("attach"));
      input.value = "";
    });
  }
  $("message").addEventListener("paste", ({ clipboardData }) => {
    if (!clipboardData.getData("text")) uploads.add(clipboardData.files, true);
  });
  for (const view of [$("view-chat"), $("view-documents")]) {
    view.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
    view.addEventListener("drop", (event) => {
      if (event.dataTransfer.files.length) event.preventDefault();
      uploads.add(event.dataTransfer.files, view === $("view-chat"));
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
  call("documents/list").then(pin.show, (error) => $("library")?.replaceChildren(line("fault", error.message)));
