// Settings to and from the fragment of a link.

import { DEFAULTS, NAMES, SCHEMA } from "./schema.js";

/** @import { Choice, Pointed, Settings, Slider } from "./schema.js" */

/** @type {(scene: string) => Settings} */
const defaultsIn = (scene) => ({ ...DEFAULTS, .../** @type {Choice} */ (SCHEMA.scene).presets?.[scene] });

/**
 * It holds only what differs from the defaults, which for the stepper's physics are those of its scene.
 * @param {Settings} settings
 */
export function toFragment(settings) {
  const defaults = defaultsIn(settings.scene);
  const changed = NAMES.filter((name) => settings[name] !== defaults[name]);
  return String(new URLSearchParams(changed.map((name) => [name, String(settings[name])])));
}

/**
 * A number goes to the nearest that is allowed, and anything else that is wrong to its default.
 * @param {string} fragment
 * @returns {{ settings: Settings, mended: string[] }} Also the names that weren't taken as they were written.
 */
export function fromFragment(fragment) {
  /** @type {Partial<Settings>} */
  const given = {};
  const mended = new Set();
  for (const [key, text] of new URLSearchParams(fragment)) {
    const name = NAMES.find((known) => known === key);
    const value = name && allowed(SCHEMA[name], text);
    if (value !== undefined) Object.assign(given, { [key]: value });
    if (value !== text && value !== Number(text)) mended.add(key);
  }
  return { settings: { ...defaultsIn(given.scene ?? DEFAULTS.scene), ...given }, mended: [...mended] };
}

/**
 * @param {Choice | Slider | Pointed} setting
 * @param {string} text
 */
function allowed(setting, text) {
  if ("options" in setting) return Object.hasOwn(setting.options, text) ? text : undefined;
  if (text.trim() === "" || Number.isNaN(Number(text))) return undefined;
  const most = "stops" in setting ? Math.max(...setting.stops) : setting.most;
  const number = Math.min(Math.max(Number(text), 0), most);
  if ("decimals" in setting) return Number(number.toFixed(setting.decimals));
  return setting.stops.reduce((best, stop) => (Math.abs(stop - number) < Math.abs(best - number) ? stop : best));
}
