// What only a browser can do: say who is asking, remember, and mind the focus. Gradio's events call these by name.

const [HINT_DELAY_MS, SECOND_CLICK_MS, NEAR_END_PX] = [250, 4000, 120];
const $ = (selector) => document.querySelector(selector);
const randomId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(16).padStart(8, "0")).join("");

/** Storage that a private window or an embedding page may refuse. Then it lasts as long as the page. */
function memory(kind, held = {}) {
  return (key, value) => {
    try {
      if (value === undefined) held[key] = window[kind].getItem(`switchboard-${key}`);
      else window[kind].setItem(`switchboard-${key}`, value);
    } catch {}
    return (held[key] = value ?? held[key]);
  };
}
const [browser, tab, otherTabs] = [memory("localStorage"), memory("sessionStorage"), new BroadcastChannel("switchboard")];
const pins = () => JSON.parse(browser("pins") || "{}");
const box = () => $("#message textarea");
/** The messages that have left the box, and that the server has not taken yet. */
const unsent = [];

// Gradio's client has no option for a page's own headers.
const send = window.fetch;
const token = browser("token") || browser("token", randomId());
window.fetch = async (url, options = {}) => {
  const address = new URL(url.url ?? url, location.href);
  if (address.origin !== location.origin || !address.pathname.includes("/gradio_api/")) return send(url, options);
  const headers = new Headers(options.headers ?? url.headers);
  headers.set("X-Switchboard-Token", token);
  headers.set("X-Language", navigator.language);
  headers.set("X-Timezone", Intl.DateTimeFormat().resolvedOptions().timeZone);
  if (options.body instanceof FormData) {
    const files = options.body.getAll("files");
    options.body.delete("files"); // One that is too large is refused by its name, and need not travel.
    for (const file of files) options.body.append("files", file.size > MAX_BYTES ? new Blob() : file, file.name);
  }
  const response = await send(url, { ...options, headers }).catch((error) => error);
  if (response.status === 401 && window.gradio_config.username) signedOut();
  const isDown = response instanceof TypeError || (response.status > 501 && response.status < 505);
  $("#status")?.classList.toggle("offline", isDown);
  while (isDown && unsent.length) switchboard.putBack();
  if (response instanceof Error) throw response;
  return response;
};

function write(text) {
  box().value = text;
  box().dispatchEvent(new Event("input", { bubbles: true }));
}

/** Leave nothing of the last user's, on the screen or in storage. */
function signedOut() {
  for (const key of ["conversation", "pins"]) browser(key, "");
  tab("draft", "");
  document.body.style.setProperty("display", "none", "important");
  location.reload();
}
otherTabs.onmessage = signedOut;

/** What cannot be undone asks once, on the button itself; and a double click on any other counts once. */
function guardClicks(event) {
  const button = event.target.closest("[data-twice], #remove, [data-event], #undo");
  const asks = button?.matches("[data-twice], #remove");
  if (asks ? !button.classList.contains("sure") : button && event.detail > 1) event.stopPropagation();
  if (asks && button.classList.toggle("sure")) setTimeout(() => button.classList.remove("sure"), SECOND_CLICK_MS);
}
document.addEventListener("click", guardClicks, true);

/** Gradio takes a dropped file on the message box alone, and pastes only pictures. */
function takeFiles(event) {
  const data = event.dataTransfer ?? event.clipboardData;
  const input = event.target.closest?.("[role=tabpanel]")?.querySelector("#message [type=file], .card:has(#add) [type=file]");
  if (!input || !data.types.includes("Files") || (event.type === "paste" && data.getData("text"))) return;
  event.preventDefault();
  event.stopPropagation();
  if (data.files.length) Object.assign(input, { files: data.files }).dispatchEvent(new Event("change", { bubbles: true }));
}
for (const kind of ["dragover", "drop", "paste"]) document.addEventListener(kind, takeFiles, true);

function save({ name, media_type, content }) {
  const href = URL.createObjectURL(new Blob([content], { type: media_type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

window.switchboard = {
  /** The open conversation and the draft. A login may have run out, and somebody else have signed in. */
  recall() {
    const login = window.gradio_config.username ?? "";
    if ((browser("login") ?? login) !== login) for (const key of ["conversation", "pins"]) browser(key, "");
    if ((tab("login") ?? login) !== login) tab("draft", "");
    for (const store of [browser, tab]) store("login", login);
    if (browser("theme")) document.body.classList.toggle("dark", browser("theme") === "dark");
    document.documentElement.lang = navigator.language.startsWith("zh") ? "zh" : "en";
    switchboard.attend();
    return [browser("conversation") || randomId(), { text: tab("draft") ?? "", files: [] }];
  },
  opened: (conversation) => [pins()[browser("conversation", conversation)] ?? "", randomId()],
  pinned: (conversation, name) => void browser("pins", JSON.stringify({ ...pins(), [conversation]: name || undefined })),
  take({ text, files }, ...others) {
    unsent.push(text);
    write("");
    return [{ text, files: [...files] }, ...others];
  },
  taken: () => void unsent.shift(),
  putBack: () => write([unsent.shift(), box().value].filter(Boolean).join("\n")),
  switchTheme: () => void browser("theme", document.body.classList.toggle("dark") ? "dark" : "light"),
  showApi: () => $("footer .show-api").click(),
  async signOut() {
    await fetch(`${window.gradio_config.root}/logout`, { redirect: "manual" });
    otherTabs.postMessage(null);
    signedOut();
  },
  /** After an action whose button is gone: to the box with a keyboard at hand, and else to the chat, which opens none. */
  attend(...inputs) {
    switchboard.focus(matchMedia("(pointer: fine)").matches ? "#message textarea" : "#chat");
    return inputs;
  },
  focus(selector) {
    setTimeout(() => {
      const element = $(selector)?.checkVisibility() ? $(selector) : $("[role=tab][aria-selected=true]");
      if (element?.tabIndex < 0) element.tabIndex = -1;
      if (!$("dialog[open]")) element?.focus({ preventScroll: true });
    });
  },
  /** The button that was pressed spins until the server has replied. */
  working(...inputs) {
    const button = document.activeElement.closest("button");
    const part = button?.closest("dialog, .card");
    button?.classList.add("working");
    const done = new MutationObserver(() => button.classList.remove("working"));
    if (part) done.observe(part, { childList: true, characterData: true, subtree: true, attributeFilter: ["open"] });
    return inputs;
  },

  clicks(element, trigger, events) {
    element.addEventListener("click", ({ target }) => {
      const { event, ...data } = target.closest("[data-event]")?.dataset ?? {};
      if (events.includes(event)) trigger(event, data);
    });
  },
  downloads: (props, watch) => watch("value", () => save(props.value)),
  dialog(element, props, watch, closed, closesOnEscape) {
    const dialog = document.createElement("dialog");
    element.replaceWith(dialog);
    dialog.append(element);
    dialog.onkeydown = (event) => void (event.key === "Escape" && !closesOnEscape && event.preventDefault());
    dialog.onclose = () => {
      props.value = false;
      closed();
      if (!document.activeElement.closest("button, dialog[open]")?.checkVisibility()) switchboard.attend();
    };
    watch("value", () => {
      dialog.ariaLabel = element.querySelector("h2").textContent;
      if (props.value) dialog.showModal();
      else dialog.close();
    });
  },

  chat(element, trigger) {
    let [pausing, chosen, atEnd] = [null, undefined, true];
    // `gradio app.py` draws a changed page afresh, and runs no load event for it.
    if (window.chatWasDrawn && window.gradio_config.dev_mode) location.reload();
    window.chatWasDrawn = true;
    element.addEventListener("input", ({ target }) => {
      if (target !== box()) return;
      tab("draft", target.value);
      clearTimeout(pausing);
      pausing = setTimeout(() => trigger("pause"), HINT_DELAY_MS);
    });
    element.addEventListener("keypress", (event) => event.isComposing && event.stopPropagation(), true);
    element.addEventListener("scroll", ({ target: log }) => {
      if (log.role === "log") atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_END_PX;
    }, true);
    element.addEventListener("toggle", ({ target }) => {
      const pages = target.open && target.querySelector(".pages:empty");
      if (pages) trigger("cited", { ...pages.dataset });
    }, true);
    element.addEventListener("click", ({ target }) => {
      const { cite, file, approve, event } = target.closest("button")?.dataset ?? {};
      if (cite) target.closest(".result").querySelector(`details[data-number="${cite}"] summary`).click();
      if (file) save(JSON.parse(file));
      if (target.closest(".verdict-link")) switchboard.focus("#routing-panel");
      if (["say", "correct"].includes(event)) switchboard.attend($("#talk").scrollIntoView({ block: "nearest" }));
      if (!approve) return;
      // Each action needs its own answer. One tool's answers are sent together, since it asked for them together.
      const group = target.closest(".waiting");
      target.closest(".action").dataset.approved = approve;
      const approved = Array.from(group.querySelectorAll(".action"), ({ dataset }) => dataset.approved);
      if (approved.includes(undefined)) return group.querySelector(".action:not([data-approved]) button").focus();
      if (!group.inert) trigger("confirm", { ...group.dataset, approved });
      group.inert = true;
      setTimeout(() => (group.inert = false), SECOND_CLICK_MS);
      switchboard.attend();
    });
    new MutationObserver(() => {
      // Gradio labels a message with its markup, which a screen reader would read out in place of its text.
      for (const message of element.querySelectorAll("#chat .message [aria-label][data-testid]")) message.ariaLabel = null;
      const [log, id] = [$("#chat [role=log]"), $("#routing-panel .decision")?.dataset.turn];
      const turns = Array.from(element.querySelectorAll("#chat article"));
      for (const turn of turns) turn.ariaCurrent = turn.dataset.turn === id ? "true" : null;
      const newest = turns.at(-1)?.dataset.turn;
      if (id !== chosen) $("#routing-panel")?.scrollTo(0, 0);
      if (id !== chosen && id !== newest) $("#chat [aria-current]")?.scrollIntoView({ block: "nearest" });
      else if (log && (atEnd || newest !== log.dataset.newest)) log.scrollTop = log.scrollHeight;
      if (log) log.dataset.newest = newest;
      chosen = id;
    }).observe(element, { childList: true, subtree: true, attributeFilter: ["data-turn"] });
  },
  pictures: (props, watch) =>
    watch("value", async () => {
      const pages = Object.assign(document.getElementById(props.value.id), { innerHTML: props.value.html });
      await Promise.all(Array.from(pages.querySelectorAll("img"), (image) => image.decode()));
      const centre = () => pages.querySelector(".marked")?.scrollIntoView({ block: "center", inline: "start" });
      pages.onclick = () => (pages.classList.toggle("zoomed"), centre());
      centre();
    }),
  map(element) {
    element.onpointerover = element.onclick = ({ target }) => {
      const point = target.closest("circle");
      if (!point) return;
      element.querySelector(".caption").firstChild.data = point.textContent;
      for (const other of point.parentElement.children) other.classList.toggle("akin", other.dataset.route === point.dataset.route);
    };
  },
  labels: (element) =>
    document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey, repeat }) => {
      if (!element.checkVisibility() || ctrlKey || metaKey || altKey || repeat || target.closest("input, textarea, dialog")) return;
      element.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`)?.click();
    }),
};
