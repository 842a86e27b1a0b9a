// Puts the page together. A click on an element with `data-do` runs the action of that name.

import * as chat from "./chat.js";
import * as composer from "./composer.js";
import * as connect from "./connect.js";
import * as documents from "./documents.js";
import * as pin from "./pin.js";
import * as routes from "./routes.js";
import * as uploads from "./uploads.js";
import { $, browser, call, complain, dismiss, given, line, signedOut, tab } from "./wire.js";

const POLL_MS = { loading: 1500, settled: 10_000 };
const SECOND_CLICK_MS = 4000;

const otherTabs = new BroadcastChannel("switchboard-sign-out");

const actions = {
  ...chat.actions,
  ...composer.actions,
  ...documents.actions,
  ...uploads.actions,
  ...routes.actions,
  ...connect.actions,
  closeDialog: (button) => button.closest("dialog").close(),
  dismiss,
  async signOut() {
    await fetch(new URL("logout", document.baseURI), { redirect: "manual" });
    otherTabs.postMessage(null);
    signedOut();
  },
  tab: ({ dataset }) => showTab(dataset.tab),
  theme: () => browser.set("theme", document.body.classList.toggle("dark") ? "dark" : "light"),
  // Gradio's own documentation of the endpoints opens from its footer, which is hidden.
  api: () => document.querySelector("footer .show-api").click(),
  export: ({ dataset }) => call("insights/export", { kind: dataset.kind }),
  undo: ({ dataset }) => call("insights/undo", { correction: dataset.correction }),
  async find({ dataset }) {
    const found = await call("conversations/find", { turn: dataset.turn });
    await showTab("chat");
    chat.show(found);
    chat.attend($("chat").querySelector("[aria-current]"));
  },
};

export async function mount(element) {
  try {
    element.innerHTML = (await call("shell")).html;
  } catch {
    element.textContent = "Switchboard could not be loaded. Reload the page. 无法加载，请刷新页面。";
    return;
  }
  document.documentElement.lang = $("switchboard").lang;
  if (browser.get("theme")) document.body.classList.toggle("dark", browser.get("theme") === "dark");
  $("switchboard").addEventListener("click", act);
  $("tab-chat").parentElement.addEventListener("keydown", moveBetweenTabs);
  $("evaluate").addEventListener("change", evaluate);
  otherTabs.onmessage = () => signedOut();
  // A login may also run out, and somebody else sign in.
  if (tab.get("login") !== $("switchboard").dataset.login) tab.set("draft", "");
  tab.set("login", $("switchboard").dataset.login);
  pin.start();
  documents.start();
  routes.start();
  connect.start();
  composer.start();
  chat.resume().catch(complain);
  watchStatus();
}

async function act({ target }) {
  if (!target.closest("#status")) $("status").open = false;
  const element = target.closest("[data-do]");
  if (!element || ("twice" in element.dataset && !isSecondClick(element))) return;
  dismiss();
  try {
    await actions[element.dataset.do](element);
  } catch (error) {
    complain(error);
  }
}

/** What cannot be undone asks once, on the button itself. */
function isSecondClick(button) {
  if (button.querySelector(".sure")) return true;
  const question = button.appendChild(line("sure", given("sure")));
  question.role = "alert";
  setTimeout(() => question.remove(), SECOND_CLICK_MS);
  return false;
}

async function showTab(name) {
  for (const button of $("tab-chat").parentElement.children) {
    const chosen = button.dataset.tab === name;
    button.ariaSelected = String(chosen);
    $(`view-${button.dataset.tab}`).hidden = !chosen;
  }
  if (name === "documents") await documents.list();
  if (name === "routes") await routes.show();
  if (name === "insights") await call("insights/show");
}

function moveBetweenTabs({ key, target }) {
  const next = { ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling }[key];
  next?.focus();
  next?.click();
}

async function evaluate({ target }) {
  const [file] = target.files;
  if (!file) return;
  target.value = "";
  $("report").replaceChildren(line("empty working", given("evaluating")));
  await call("insights/evaluate", file).catch((error) => $("report").replaceChildren(line("fault", error.message)));
}

/** The documents are listed only once they are ready, because the request would hold one of few connections. */
async function watchStatus(isListed = false) {
  const { loading, indexed } = document.hidden ? { loading: true } : await call("status").catch(() => ({}));
  if (indexed && !isListed) documents.list();
  setTimeout(watchStatus, loading ? POLL_MS.loading : POLL_MS.settled, isListed || indexed);
}
