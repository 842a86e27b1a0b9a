// Connecting a model server. The key leaves the form as soon as that closes.

import { $, call, within } from "./wire.js";

export const actions = {
  openConnection() {
    $("status").open = false;
    $("connect").showModal();
  },
  preset: ({ dataset }) => ($("connect-form").elements.address.value = dataset.address),
  disconnect: () => call("model/disconnect").then(() => call("status")),
};

export function start() {
  if (!$("connect")) return;
  const [form, works] = [$("connect-form"), $("connect").querySelector(".works")];
  $("connect").addEventListener("close", () => (form.elements.key.value = works.textContent = ""));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(form));
    works.textContent = "";
    within($("connect"), async () => {
      const { said, models } = await call(`model/${event.submitter.value}`, fields);
      if (models) $("models").replaceChildren(...models.map((name) => new Option(name)));
      if (said) return (works.textContent = said);
      $("connect").close();
      await call("status");
    });
  });
}
