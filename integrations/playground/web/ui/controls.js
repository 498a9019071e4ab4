// A native control for each setting that has one, so that keyboards, fingers and screen readers all work.

import { NAMES, SCHEMA } from "../settings/schema.js";
import { make } from "./dom.js";

/** @import { Choice, Settings, Slider } from "../settings/schema.js" */
/** @typedef {(changes: Partial<Settings>) => void} Change */
/** @typedef {{ element: HTMLElement, show(settings: Settings): void }} Widget */

/**
 * Gives a function that makes the controls show some settings.
 * @param {{ tabs: Element, panel: Element }} homes
 * @param {Change} change
 */
export function addControls({ tabs, panel }, change) {
  const controls = NAMES.flatMap((name) => {
    const setting = SCHEMA[name];
    if (!("label" in setting)) return [];
    const widget = "options" in setting ? radios(name, setting, change) : slider(name, setting, change);
    widget.element.dataset.setting = name;
    (name === "view" ? tabs : panel).append(widget.element);
    return [{ ...widget, shown: setting.shown }];
  });
  return (/** @type {Settings} */ settings) => {
    for (const { element, show, shown } of controls) {
      element.hidden = !shown(settings);
      show(settings);
    }
  };
}

/** @type {(name: keyof Settings, choice: Choice, change: Change) => Widget} */
function radios(name, { label, options, presets }, change) {
  const inputs = Object.keys(options).map((value) => make("input", { type: "radio", name, value }));
  for (const input of inputs) input.onchange = () => change({ [name]: input.value, ...presets?.[input.value] });
  const labels = inputs.map((input) => make("label", {}, input, options[input.value]));
  return {
    element: make("fieldset", {}, make("legend", {}, label), make("div", { className: "options" }, ...labels)),
    show: (settings) => inputs.forEach((input) => (input.checked = input.value === settings[name])),
  };
}

/** @type {(name: keyof Settings, slider: Slider, change: Change) => Widget} */
function slider(name, { label, stops, text }, change) {
  const input = make("input", { type: "range", name, id: `${name}-slider`, max: String(stops.length - 1) });
  input.oninput = () => change({ [name]: stops[input.valueAsNumber] });
  const shownValue = make("span", {});
  const heading = make("div", {}, make("label", { htmlFor: input.id }, label), shownValue);
  return {
    element: make("div", { className: "slider" }, heading, input),
    show(settings) {
      const value = Number(settings[name]);
      input.valueAsNumber = stops.indexOf(value);
      input.style.setProperty("--filled", `${(100 * input.valueAsNumber) / (stops.length - 1)}%`);
      shownValue.textContent = input.ariaValueText = text(value);
    },
  };
}
