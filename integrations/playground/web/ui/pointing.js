// Pointers and arrow keys on a canvas that shows the unit square, with y downwards.

/** @import { Point } from "../engine/protocol.js" */

/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {(value: number) => number} */
const inSquare = (value) => Number(Math.min(Math.max(value, 0), 1).toFixed(3));

/** @type {(canvas: HTMLCanvasElement, event: MouseEvent) => Point} */
export function pointOf(canvas, { clientX, clientY }) {
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const side = Math.min(width, height);
  return [inSquare(0.5 + (clientX - x - width / 2) / side), inSquare(0.5 + (clientY - y - height / 2) / side)];
}

/** @type {(point: Point, direction: Point) => Point} */
export function nudged([x, y], [right, down]) {
  return [inSquare(x + 0.02 * right), inSquare(y + 0.02 * down)];
}

/**
 * Keys with a modifier are left to the browser.
 * @param {HTMLCanvasElement} canvas
 * @param {(direction: Point) => void} onArrow
 * @param {Record<string, (() => void) | undefined>} otherKeys
 */
export function onKeys(canvas, onArrow, otherKeys) {
  canvas.addEventListener("keydown", (event) => {
    const direction = ARROWS[event.key];
    const action = direction ? () => onArrow(direction) : otherKeys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
