// The colours of the canvases, as #rrggbb or #rrggbbaa. style.css has the same ones for the text.

export const STAGE = "#0d1220";
export const LINE = "#222b47";
export const MUTED = "#97a3c6";
export const WHITE = "#ffffff";
export const BODY = "#5569ad";
export const OWN = "#7ea2ff";
export const TESTED = "#ffb84d";
export const FOUND = "#3fe6b0";
export const LOST = "#ff6584";

/** For the levels of a grid, and the depths of a tree. */
export const TIERS = ["#7ea2ff", "#c58cff", "#5fd0ff", "#ff8fc7"];

/**
 * @param {string} colour Without an alpha of its own.
 * @param {number} alpha From 0 to 1.
 */
export function faded(colour, alpha) {
  const byte = Math.round(255 * alpha);
  return colour + byte.toString(16).padStart(2, "0");
}

/**
 * So many colours that blend evenly through the given ones.
 * @param {string[]} colours
 * @param {number} length
 */
export function ramp(colours, length) {
  return Array.from({ length }, (_, k) => {
    const place = (k / (length - 1)) * (colours.length - 1);
    const [from, to] = [channels(colours[Math.floor(place)]), channels(colours[Math.ceil(place)])];
    const [red, green, blue] = from.map((value, c) => Math.round(value + (to[c] - value) * (place % 1)));
    return `rgb(${red} ${green} ${blue})`;
  });
}

/**
 * Red, green, blue and alpha, each from 0 to 255.
 * @param {string} colour
 */
export function channels(colour) {
  return [1, 3, 5, 7].map((at) => parseInt(colour.slice(at, at + 2) || "ff", 16));
}
