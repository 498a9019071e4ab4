// Joins the page's parts: the link and the controls set the settings, and the player shows them in a view.

import { Engine } from "./engine/engine.js";
import { Player } from "./player.js";
import { fromFragment, toFragment } from "./settings/link.js";
import { DEFAULTS, holds } from "./settings/schema.js";
import { addControls } from "./ui/controls.js";
import { find } from "./ui/dom.js";
import { stepperView } from "./views/stepper.js";
import { structuresView } from "./views/structures.js";
import { tunnellingView } from "./views/tunnelling.js";

/** @import { Status } from "./player.js" */
/** @import { Settings } from "./settings/schema.js" */

const byId = (/** @type {string} */ id) => find(document, `#${id}`, HTMLElement);
const main = find(document, "main", HTMLElement);

let settings = DEFAULTS;
let [linkTimer, noticeTimer] = [0, 0];
/** @type {Player | undefined} */
let player;

const host = { settings: () => settings, change, refresh: () => player?.refresh() };
const views = {
  structures: structuresView(byId("structures"), host),
  tunnelling: tunnellingView(byId("tunnelling")),
  stepper: stepperView(byId("stepper"), host),
};
const showControls = addControls({ tabs: byId("tabs"), panel: byId("controls") }, change);

/** @param {Partial<Settings>} changes */
function change(changes) {
  if (holds(settings, changes)) return;
  const { view } = settings;
  settings = { ...settings, ...changes };
  showSettings();
  if (settings.view === view) player?.outdate();
  else player?.reset();
  // Browsers limit how often the address may change.
  clearTimeout(linkTimer);
  linkTimer = setTimeout(writeLink, 250);
}

function showSettings() {
  showControls(settings);
  for (const view of Object.keys(views)) byId(view).hidden = view !== settings.view;
}

function writeLink() {
  const link = new URL(location.href);
  link.hash = toFragment(settings);
  history.replaceState(null, "", link);
}

function readLink() {
  const { settings: linked, mended } = fromFragment(location.hash.slice(1));
  change(linked);
  if (mended.length) {
    const names = mended.join(", ").slice(0, 120);
    notify(`The page can't take what the link says for ${names}, so it has used the nearest value or the default.`, 10);
  }
}

async function share() {
  writeLink();
  try {
    await navigator.clipboard.writeText(location.href);
    notify("Copied a link to these settings.", 3);
  } catch {
    notify("The link to these settings is in the address bar.", 5);
  }
}

/**
 * @param {string} text
 * @param {number} [seconds] Without them it stays.
 */
function notify(text, seconds) {
  Object.assign(byId("notice"), { textContent: text, hidden: false });
  clearTimeout(noticeTimer);
  if (seconds) noticeTimer = setTimeout(() => (byId("notice").hidden = true), 1000 * seconds);
}

/** @type {(error: unknown) => string} */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {Status} status */
function showStatus({ paused, behind, slow }) {
  const label = paused ? "Play" : "Pause";
  if (byId("pause").textContent !== label) byId("pause").textContent = label;
  byId("slow").hidden = !slow;
  main.ariaBusy = String(behind);
}

/** @type {Record<string, (() => void) | undefined>} */
const shortcuts = {
  p: () => player?.togglePause(),
  s: () => player?.step(),
  r: () => player?.reset(),
  1: () => change({ view: "structures" }),
  2: () => change({ view: "tunnelling" }),
  3: () => change({ view: "stepper" }),
};
addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  if (!ctrlKey && !metaKey && !altKey) shortcuts[key.toLowerCase()]?.();
});
byId("pause").onclick = () => player?.togglePause();
byId("step").onclick = () => player?.step();
byId("reset").onclick = () => player?.reset();
byId("share").onclick = share;
addEventListener("hashchange", readLink);
addEventListener("resize", host.refresh);

showSettings();
readLink();
try {
  const stage = {
    settings: host.settings,
    view: () => views[settings.view],
    show: showStatus,
    fail: (/** @type {unknown} */ error) => notify(`The run has stopped: ${messageOf(error)}`, 15),
  };
  player = new Player(await Engine.load(), stage, matchMedia("(prefers-reduced-motion: reduce)").matches);
} catch (error) {
  notify(messageOf(error));
  main.ariaBusy = "false";
}
