// The stepper's box, with y upwards.

import { FOUND, LOST, MUTED, STAGE, TESTED, WHITE, faded, ramp } from "./palette.js";
import { circlePath, cleared } from "./surface.js";

/** @import { Point, StepperFrame } from "../engine/protocol.js" */

const BY_SPEED = ramp(["#44559a", "#4f86f0", FOUND, "#ffe27a", TESTED, LOST], 64);
const FASTEST = 0.8;
/** A collapse has thousands of collisions in a step, all in a few places. */
const MOST_SPARKS = 400;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {StepperFrame} frame
 * @param {{ showSpin: boolean, aim: Point | null }} options
 */
export function drawBox(canvas, { spheres, capsules, impacts }, { showSpin, aim }) {
  const { context, width, height } = cleared(canvas);
  // The margin keeps spheres out of the canvas's round corners.
  const side = Math.max(Math.min(width, height) - 6, 1);
  context.translate((width - side) / 2, (height + side) / 2);
  context.scale(side, -side);

  context.strokeStyle = MUTED;
  context.lineCap = "round";
  for (let at = 0; at < capsules.length; at += 5) {
    context.beginPath();
    context.moveTo(capsules[at], capsules[at + 1]);
    context.lineTo(capsules[at + 2], capsules[at + 3]);
    context.lineWidth = 2 * capsules[at + 4];
    context.stroke();
  }

  for (let at = 0; at < spheres.length; at += 5) {
    const [x, y, radius, angle, speed] = spheres.subarray(at, at + 5);
    context.fillStyle = BY_SPEED[Math.round(Math.min(speed / FASTEST, 1) ** 0.75 * (BY_SPEED.length - 1))];
    circlePath(context, x, y, radius);
    context.fill();
    if (showSpin) {
      context.fillStyle = faded(STAGE, 0.55);
      circlePath(context, x + 0.55 * radius * Math.cos(angle), y + 0.55 * radius * Math.sin(angle), 0.2 * radius);
      context.fill();
    }
  }

  context.fillStyle = faded(WHITE, 0.85);
  const stride = 2 * Math.ceil(impacts.length / 2 / MOST_SPARKS);
  for (let at = 0; at < impacts.length; at += stride) {
    circlePath(context, impacts[at], impacts[at + 1], 0.0026);
    context.fill();
  }

  if (aim) {
    context.strokeStyle = WHITE;
    context.lineWidth = 1.5 / side;
    circlePath(context, ...aim, 0.03);
    context.stroke();
  }
}
