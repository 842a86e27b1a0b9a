// The Routes tab. Every change is previewed first, and what was typed stays until it is saved.

import { $, call, complain, within } from "./wire.js";

const KINDS = ["reply", "prompt", "documents"];

/** The name that the route in the editor has now, and the change that waits to be saved. */
let editing = null;
let change = null;

const fields = () => $("route-form").elements;
const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const routeOf = (element) => JSON.parse(element.closest("li").dataset.route);

export const actions = {
  newRoute: ({ dataset }) => edit({ examples: dataset.example ? [dataset.example.replace(/\s+/g, " "), ""] : [] }),
  editRoute: (button) => edit(routeOf(button)),
  removeRoute: (button) => preview({ removed: [routeOf(button).name], added: [] }),
  importRoutes: () => $("import-routes").click(),
  exportRoutes: () => call("routes/export"),
  undoRoutes: () => call("routes/undo").then(show),
  label: (button) => label(button, button.dataset.tool),
  saveRoutes: () =>
    within($("route-change"), async () => {
      await call("routes/save", change);
      $("route-change").close();
      $("route-editor").close();
      show().catch(complain);
    }),
};

export function start() {
  $("route-form").addEventListener("change", showKind);
  $("route-form").addEventListener("submit", (event) => {
    event.preventDefault();
    within($("route-editor"), () => preview({ removed: editing ? [editing] : [], added: [typed()] }));
  });
  onFile("import-routes", (file) => call("routes/import", file).then(({ change }) => preview(change)).catch(complain));
  onFile("import-examples", (file) => within($("route-editor"), () => addExamples(file)));
  $("route-try").addEventListener("submit", (event) => {
    event.preventDefault();
    drawMap().catch(complain);
  });
  for (const kind of ["pointerover", "click"]) $("route-map").addEventListener(kind, readPoint);
  $("route-unsure").addEventListener("change", ({ target }) => label(target, target.value).catch(complain));
  document.addEventListener("keydown", labelByKey);
}

export async function show() {
  await call("routes/show");
  if (!$("view-routes").hidden) await Promise.all([call("routes/unsure"), drawMap()]);
}

const drawMap = () => call("routes/map", { message: $("route-try").firstElementChild.value });

function edit(route) {
  editing = route.name ?? null;
  $("route-form").reset();
  $("route-editor").querySelector(".fault").textContent = "";
  for (const [name, value] of Object.entries(route)) fields()[name].value = [value ?? ""].flat().join("\n");
  fields().kind.value = KINDS.find((kind) => route[kind]?.length) ?? KINDS[0];
  showKind();
  $("route-editor").showModal();
}

function showKind() {
  for (const kind of KINDS) fields()[kind].hidden = kind !== fields().kind.value;
}

function typed() {
  const { name, description, examples, kind } = fields();
  const answer = fields()[kind.value].value;
  return {
    name: name.value,
    description: description.value,
    examples: linesOf(examples.value),
    [kind.value]: kind.value === "documents" ? linesOf(answer) : answer,
  };
}

async function preview(wanted) {
  await call("routes/preview", wanted);
  change = wanted;
  $("route-change").querySelector(".fault").textContent = "";
  $("route-change").showModal();
}

async function addExamples(file) {
  const query = new URLSearchParams({ route: fields().name.value, was: editing ?? "" });
  const { examples } = await call(`routes/examples?${query}`, file);
  fields().examples.value = [...linesOf(fields().examples.value), ...examples].join("\n");
}

function onFile(id, read) {
  $(id).addEventListener("change", ({ target }) => {
    const [file] = target.files;
    target.value = "";
    if (file) read(file);
  });
}

function readPoint({ target }) {
  const point = target.closest("circle");
  if (!point) return;
  $("route-map").querySelector(".caption").textContent = point.textContent;
  for (const other of point.parentElement.children) other.classList.toggle("akin", other.dataset.route === point.dataset.route);
}

async function label(element, tool) {
  const row = element.closest("li");
  if (!tool || row.inert) return;
  row.inert = true;
  await call("routes/label", { turn: row.dataset.turn, tool }).finally(() => (row.inert = false));
  row.remove();
  await show();
}

function labelByKey({ key, target, ctrlKey, metaKey, altKey, repeat }) {
  if ($("view-routes").hidden || ctrlKey || metaKey || altKey || repeat) return;
  if (target.closest("input, textarea, select, dialog")) return;
  $("route-unsure").querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`)?.click();
}
