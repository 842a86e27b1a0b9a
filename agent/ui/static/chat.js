// The conversation and the panel. The server sends one turn at a time, so a long chat costs no more than a short one.

import * as pin from "./pin.js";
import { $, browser, call, clone, complain, conversation, given, line, randomId, replies, save } from "./wire.js";

const NEAR_END_PX = 120;

/** The turns under way, by ticket. */
const running = new Map();
/** The turn whose decision is in the panel. */
let chosen = null;
let resumed = Promise.resolve();

const turnOf = (element) => element.closest("article");
const conversationOf = (element) => element.closest("[data-conversation]").dataset.conversation;
const article = (id) => $("chat").querySelector(`article[data-turn="${CSS.escape(id)}"]`);

export const actions = {
  choose: (element) => choose(turnOf(element)),
  async explain(element) {
    await choose(turnOf(element));
    $("routing-panel").focus();
  },
  cite(element) {
    const source = element.closest(".result").querySelector(`details[data-number="${element.dataset.number}"]`);
    source.open = !source.open;
    source.scrollIntoView({ block: "nearest" });
  },
  save: ({ dataset }) => save(JSON.parse(dataset.file)),
  async correct(button) {
    const { turn, tool } = button.dataset;
    button.disabled = true;
    $("scroller").scrollIntoView({ block: "nearest" });
    await append("correct", { turn, tool }).finally(() => (button.disabled = false));
    for (const waiting of article(turn)?.querySelectorAll(".waiting") ?? []) waiting.remove();
    attend($("chat").lastElementChild);
  },
  confirm: (button) => answer(button, true),
  decline: (button) => answer(button, false),
  async stop() {
    await Promise.all(Array.from(running, stop));
    attend(chosen);
  },
  clear() {
    show({});
    $("message").firstElementChild.focus();
  },
  async history() {
    await call("conversations/list");
    for (const row of $("conversations").querySelectorAll("[data-conversation]"))
      row.ariaCurrent = String(conversationOf(row) === conversation());
    $("history").showModal();
  },
  async reopen(button) {
    show(await call("conversations/open", { conversation: conversationOf(button) }));
    $("history").close();
    attend(chosen);
  },
  transcript: (button) => call("conversations/export", { conversation: conversationOf(button) }),
  async delete(button) {
    const deleted = conversationOf(button);
    await call("conversations/delete", { conversation: deleted });
    pin.forget(deleted);
    if (deleted === conversation()) show({});
    $("history").querySelector("button").focus();
  },
};

/** After an action whose button is gone: to the box with a keyboard at hand, and else to the turn, which opens none. */
export function attend(turn) {
  if (matchMedia("(pointer: fine)").matches || !turn) $("message").firstElementChild.focus();
  else turn.focus({ preventScroll: true });
}

/** A source in a PDF or a picture shows its page once it is folded out. */
async function showPage({ target }) {
  const pages = target.open && target.querySelector(".pages:empty");
  if (!pages) return;
  const { result, source } = pages.dataset;
  pages.innerHTML = (await call("documents/page", { turn: turnOf(pages).dataset.turn, result, source })).html;
  await Promise.all(Array.from(pages.querySelectorAll("img"), (image) => image.decode()));
  const centre = () => pages.querySelector(".marked")?.scrollIntoView({ block: "center", inline: "start" });
  pages.onclick = () => (pages.classList.toggle("zoomed"), centre());
  centre();
}

export function resume() {
  $("chat").addEventListener("toggle", (event) => showPage(event).catch(complain), true);
  showPanel(null);
  const loading = call("conversations/resume", { conversation: conversation() }).then((reply) => {
    if (reply.conversation) show(reply);
  });
  resumed = loading.catch(() => {});
  return loading;
}

/** Put a conversation on the screen; with none, a new one. Turns under way in the old one are stopped. */
export function show({ conversation, turns = "", chosen, panel, running: underWay = [] }) {
  for (const [ticket, { leave }] of running) {
    if (!underWay.some((each) => each.ticket === ticket)) call("stop", { ticket }).catch(() => {});
    leave.abort();
  }
  browser.set("conversation", conversation ?? randomId());
  pin.show();
  $("chat").innerHTML = turns;
  const turn = chosen ? article(chosen) : null;
  showPanel(turn, panel);
  if (turn === $("chat").lastElementChild) scrollToEnd();
  else turn.scrollIntoView({ block: "center" });
  for (const each of underWay) rejoin(each);
}

/** Go on watching a turn that was sent before the page was reloaded. */
function rejoin({ ticket, turn: id, message, later }) {
  const turn = article(id) ?? $("chat").insertBefore(pending(message), later.map(article).find(Boolean) ?? null);
  if (turn === $("chat").lastElementChild) mark(turn);
  watch(turn, "watch", { ticket }).catch(() => turn.dataset.turn || turn.remove());
}

function pending(message = "") {
  const turn = clone("pending");
  turn.querySelector(".asked").textContent = message;
  return turn;
}

/** Run a new turn at the end of the chat. If it never gets a decision, it is taken away again and this throws. */
export async function append(route, body, after) {
  await resumed;
  const turn = $("chat").appendChild(pending(body.message));
  mark(turn);
  scrollToEnd();
  try {
    await watch(turn, route, { ...body, ...(await after) });
  } finally {
    if (!turn.dataset.turn) {
      turn.remove();
      if (chosen === turn) choose($("chat").lastElementChild).catch(() => {});
    }
  }
  return Boolean(turn.dataset.turn);
}

/** Each action needs its own answer. One tool's answers are sent together, since it asked for them together. */
async function answer(button, approve) {
  const [turn, group] = [turnOf(button), button.closest(".waiting")];
  button.closest(".action").dataset.approved = approve;
  const open = group.querySelector(".action:not([data-approved]) button");
  if (open) return open.focus();
  const approved = Array.from(group.querySelectorAll(".action"), ({ dataset }) => dataset.approved === "true");
  const buttons = turn.querySelectorAll(".waiting button");
  for (const each of buttons) each.disabled = true;
  mark(turn);
  const body = { turn: turn.dataset.turn, call: Number(group.dataset.call), shown: group.dataset.shown, approved };
  await watch(turn, "confirm", body).finally(() => {
    for (const each of buttons) each.disabled = false;
  });
  attend(turn);
}

async function watch(turn, route, body) {
  const ticket = body.ticket ?? randomId();
  const run = { turn, leave: new AbortController(), panel: null, done: false };
  running.set(ticket, run);
  $("stop").hidden = false;
  try {
    for await (const reply of replies(route, { ...body, ticket }, run.leave.signal)) draw(run, reply);
  } catch (error) {
    if (!run.panel) throw error;
  } finally {
    if (running.get(ticket) === run) running.delete(ticket);
    $("stop").hidden = !running.size;
  }
  if (run.panel && !run.done) {
    turn.ariaBusy = "false";
    turn.querySelector(".answer").append(line("fault", given("broken")));
  }
}

function draw(run, { turn: html, panel, done }) {
  const { scrollHeight, scrollTop, clientHeight } = $("scroller");
  const holder = Object.assign(document.createElement("template"), { innerHTML: html });
  const fresh = holder.content.firstElementChild;
  for (const { name, value } of fresh.attributes) run.turn.setAttribute(name, value);
  run.turn.replaceChildren(...fresh.children);
  Object.assign(run, { done, panel: panel ?? run.panel });
  if (panel && chosen === run.turn) showPanel(run.turn, panel);
  if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) scrollToEnd();
}

/** The server ends the turn and sends its last state. One that it has not heard of yet is dropped from here. */
async function stop([ticket, run]) {
  const { found } = await call("stop", { ticket }).catch(() => ({}));
  if (!found && !run.panel) run.leave.abort();
}

async function choose(turn) {
  if (!turn) return showPanel(null);
  if (turn === chosen) return;
  mark(turn);
  const run = Array.from(running.values()).find((each) => each.turn === turn);
  const { panel } = run ?? (await call("decision", { turn: turn.dataset.turn }));
  if (panel && chosen === turn) showPanel(turn, panel);
}

function mark(turn) {
  chosen?.removeAttribute("aria-current");
  chosen = turn;
  chosen?.setAttribute("aria-current", "true");
}

function showPanel(turn, html) {
  const panel = $("routing-panel");
  if (panel.firstElementChild?.dataset.turn !== turn?.dataset.turn) panel.scrollTop = 0;
  mark(turn);
  if (html) panel.innerHTML = html;
  else panel.replaceChildren(clone("no-decision"));
}

function scrollToEnd() {
  $("scroller").scrollTop = $("chat").firstChild ? $("scroller").scrollHeight : 0;
}
