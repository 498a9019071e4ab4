// A canvas that is ready to draw on, in CSS pixels.

import { STAGE } from "./palette.js";

/** @typedef {{ context: CanvasRenderingContext2D, width: number, height: number, density: number }} Surface */

/**
 * Fits the canvas's pixels to its box, and clears it.
 * @param {HTMLCanvasElement} canvas
 * @returns {Surface}
 */
export function cleared(canvas) {
  const density = Math.min(devicePixelRatio, 2);
  const [width, height] = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
  const [columns, rows] = [Math.ceil(width * density), Math.ceil(height * density)];
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const context = canvas.getContext("2d", { alpha: false });
  if (!context) throw new Error("This browser gives the page no canvas to draw on.");
  context.setTransform(density, 0, 0, density, 0, 0);
  context.fillStyle = STAGE;
  context.fillRect(0, 0, width + 1, height + 1);
  context.lineWidth = 1;
  context.font = "500 12px Inter, system-ui, sans-serif";
  context.textBaseline = "middle";
  return { context, width, height, density };
}

/** @type {(context: CanvasRenderingContext2D, x: number, y: number, radius: number) => void} */
export function circlePath(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}
