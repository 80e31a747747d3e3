// Shows the state that the server sends, and sends it steps. Text only ever goes into the page as text.

import { plot } from "./plot.js";

const $ = (id) => document.getElementById(id);
const FORMULA_HELP = "Type * to multiply and / to divide. You will see how it is read before you send it.";
const DOUBLE_CLICK_MS = 500;

let state = {};
let isBusy = false;
let sentAt = -Infinity; // when the latest step went, unless something has been typed since

// The key says who the player is. It is made here, so that every tab and every retry has the same one.
function key() {
  const random = () => crypto.getRandomValues(new Uint8Array(16));
  localStorage.playerKey ??= Array.from(random(), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return localStorage.playerKey;
}

// Resolves to the answer, which has a `detail` if something is wrong.
async function call(route, body) {
  try {
    const headers = { "Player-Key": key(), "Content-Type": "application/json" };
    const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) };
    const response = await fetch(`api/${route}`, { ...options, signal: AbortSignal.timeout(20000) });
    return { ...(await response.json()), isStale: response.status === 409 };
  } catch {
    return { detail: "The server did not answer. Your steps are safe, so try again in a moment." };
  }
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function list(id, lines) {
  $(id).replaceChildren(...lines.map((line) => element("li", {}, line)));
}

function complain(text = "", after = $("problem")) {
  if (after !== $("problem")) after.after($("problem"));
  $("problem").textContent = text;
}

function show(next) {
  const isNewEpisode = next.episode !== state.episode || next.pseudonym !== state.pseudonym;
  state = next;
  complain();
  const hasJoined = Boolean(state.pseudonym);
  $("join").hidden = hasJoined;
  $("play").hidden = $("leave").hidden = !hasJoined;
  $("results").hidden = !state.results;
  $("code-field").hidden = !state.needs_code;
  $("place").textContent = hasJoined ? `${state.pseudonym} · equation ${state.episode} of ${state.episodes}` : "";
  if (!hasJoined) return $("pseudonym").focus();
  if (isNewEpisode) startEpisode();
  showRequest();
  showObservations();
  if (state.results) showResults();
}

function startEpisode() {
  const names = state.inputs.map((input) => input.name);
  $("goal").textContent = `What gives ${state.output} from ${names.join(", ")}?`;
  $("output").textContent = state.output;
  $("plot-label").textContent = `Plot ${state.output} against`;
  $("across").replaceChildren(...names.map((name) => new Option(name)));
  $("inputs").replaceChildren(...state.inputs.map(field));
  $("equation").value = $("thought").value = $("expression").value = "";
  list("facts", state.facts);
  showReading();
}

function field({ name, range, choices }) {
  const control = choices.length
    ? element("select", {}, ...choices.map((choice) => new Option(choice)))
    : element("input", { autocomplete: "off", autocapitalize: "off", spellcheck: false, maxLength: 200 });
  control.required = true;
  control.dataset.name = name; // a `name` such as "length" or "hidden" would replace a property of the form
  return element("label", {}, `${name} `, element("small", {}, range), control);
}

function showRequest() {
  const isOver = !state.tools.length;
  const tools = isOver ? (state.results ? [] : ["next_episode"]) : [...state.tools, "give_up"];
  const ending = state.failed ? "This equation stopped with a fault that is not yours." : "This equation is over.";
  const later = state.results ? "" : " You will see the answers after the last one.";
  $("request").textContent = isOver ? ending + later : state.request;
  $("rules").textContent = state.rules;
  list("news", state.news);
  list("history", state.history);
  for (const form of $("play").querySelectorAll("form")) {
    const buttons = [...form.querySelectorAll("button")];
    for (const button of buttons) {
      button.hidden = button.disabled = !tools.includes(button.value);
      button.classList.toggle("primary", button.value === tools[0]);
    }
    form.hidden = buttons.every((button) => button.hidden);
  }
  state.inputs.forEach(({ value, choices }, place) => {
    $("inputs").children[place].control.value = value || choices[0] || "";
  });
  const focused = document.activeElement;
  if (!$("desk").contains(focused) || focused.closest("[hidden]")) {
    $("desk").querySelector("form:not([hidden]) :is(input, select, textarea, button)")?.focus();
  }
}

function showObservations() {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = state.observations.map((cells, place) => row("td", [place + 1, ...cells]));
  $("none-yet").hidden = rows.length > 0;
  $("data").hidden = !rows.length;
  $("rows").querySelector("thead").replaceChildren(row("th", ["#", ...state.inputs.map((one) => one.name), state.output]));
  $("rows").querySelector("tbody").replaceChildren(...rows);
  $("rows").scrollTop = $("rows").scrollHeight;
  showPlot();
}

function showPlot() {
  const column = $("across").selectedIndex;
  const { name, choices } = state.inputs[column];
  plot($("plot"), state.observations.map((cells) => [cells[column], cells.at(-1)]), name, state.output, choices);
}

function showResults() {
  const solved = state.results.filter((result) => result.solved).length;
  $("tally").textContent = `You found ${solved} of ${state.results.length}. Thank you for playing.`;
  const line = (result) =>
    `${result.solved ? "Right" : "Not found"}: ${result.truth}\nYour answer: ${result.answer ?? "none"}`;
  list("answers", state.results.map(line));
  $("results").focus();
}

async function showReading() {
  const equation = $("equation").value;
  const answer = equation.trim() ? await call("read", { equation }) : {};
  if (equation !== $("equation").value) return;
  $("reading").textContent = answer.read ? `Read as: ${answer.read}` : (answer.detail ?? FORMULA_HELP);
  $("reading").classList.toggle("bad", Boolean(answer.detail));
}

async function send(form, route, body) {
  isBusy = true;
  const answer = await call(route, body);
  isBusy = false;
  if (answer.detail) return complain(answer.detail, form);
  sentAt = performance.now();
  if (body.tool === "think" && !answer.isStale) $("thought").value = "";
  show(answer);
  if (answer.isStale) complain("This page was behind, so nothing was sent. It is up to date now.", $("request"));
}

function isSure(tool) {
  if (tool === "give_up") return confirm("Give up on this equation? You cannot come back to it.");
  const isEarly = tool === "finish" && state.tools.length > 1;
  return !isEarly || confirm("Give this as your final answer? That ends this equation.");
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (isBusy || performance.now() - sentAt < DOUBLE_CLICK_MS) return;
  if (form === $("join")) return send(form, "join", { pseudonym: $("pseudonym").value, code: $("code").value });
  const tool = event.submitter.value;
  const controls = [...form.querySelectorAll("input, select, textarea")];
  const values = Object.fromEntries(controls.map((control) => [control.dataset.name ?? control.id, control.value]));
  if (isSure(tool)) send(form, "step", { turn: state.turn, tool, arguments: values });
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  if (event.repeat) return event.preventDefault();
  const sends = event.target.id === "thought" ? !event.shiftKey : event.ctrlKey || event.metaKey;
  if (sends && !event.isComposing && event.target.matches("textarea")) {
    event.preventDefault();
    event.target.form.querySelector("button:enabled").click();
  }
});

let typing;
document.addEventListener("input", (event) => {
  sentAt = -Infinity;
  if (event.target.id === "across") showPlot();
  if (event.target.id !== "equation") return;
  clearTimeout(typing);
  typing = setTimeout(showReading, 250);
});

$("leave").addEventListener("click", () => {
  if (!confirm(`Leave as ${state.pseudonym}? You cannot come back under that name.`)) return;
  localStorage.removeItem("playerKey");
  location.reload();
});

// Catches up with any step that was taken in another tab.
async function refresh() {
  const known = state;
  const answer = await call("state");
  if (state !== known || isBusy) return;
  if (answer.detail) complain(answer.detail);
  else if (answer.turn !== state.turn || answer.pseudonym !== state.pseudonym || !("isStale" in state)) show(answer);
}

addEventListener("focus", refresh);
addEventListener("storage", () => location.reload()); // another tab has changed the player
refresh();
