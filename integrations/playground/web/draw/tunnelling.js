// The lanes under one detector. Each shot is drawn where it was at every step.

import { FOUND, LINE, LOST, OWN, STAGE, TESTED, WHITE, faded } from "./palette.js";
import { circlePath, cleared } from "./surface.js";

/** @import { Outcome, Round, Shot, TunnellingFrame } from "../engine/protocol.js" */

/**
 * @typedef {object} Lane The context's origin is at its left end, on its middle line.
 * @property {CanvasRenderingContext2D} context
 * @property {number} scale Pixels to a diameter.
 * @property {number} length In pixels, as is the height.
 * @property {number} height
 * @property {boolean} swept
 */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {TunnellingFrame} frame
 * @param {"overlap" | "sweep"} detector
 */
export function drawGallery(canvas, frame, detector) {
  const { context, width, height } = cleared(canvas);
  const pitch = height / frame.rounds.length;
  const scale = Math.min(width / frame.lane[0], pitch / (0.9 * frame.lane[1]));
  const length = scale * frame.lane[0];
  frame.rounds.forEach((round, index) => {
    context.fillStyle = LINE;
    context.fillRect(0, Math.round(index * pitch), width, 1);
    context.save();
    context.translate((width - length) / 2, (index + 0.5) * pitch);
    const lane = { context, scale, length, height: pitch, swept: detector === "sweep" };
    drawRound(lane, round, frame[detector].outcomes[index], frame.step - round.fired);
    context.restore();
  });
}

/** @type {(lane: Lane, round: Round, outcome: Outcome, age: number) => void} */
function drawRound(lane, { shot, target }, outcome, age) {
  const { context, scale, height } = lane;
  const colour = { flying: OWN, stopped: FOUND, through: LOST }[outcome.kind];
  const time = outcome.kind === "stopped" ? outcome.time : age;
  drawFlight(lane, shot, time, colour);
  if ("shot" in target) {
    drawFlight(lane, target.shot, time, colour);
  } else {
    const thickness = Math.max(target.wall.thickness * scale, 1);
    context.fillStyle = faded(WHITE, 0.85);
    context.fillRect(target.wall.x * scale - thickness / 2, -0.45 * height, thickness, 0.9 * height);
  }

  if (outcome.kind === "stopped") {
    const [x, y] = [outcome.point[0] * scale, (outcome.point[1] - shot.y) * scale];
    drawImpact(context, x, y, Math.max(0.6 * scale, 8));
    drawLabel(lane, `t = ${outcome.time.toFixed(lane.swept ? 3 : 0)}`, TESTED);
  } else if (outcome.kind === "through") {
    drawLabel(lane, "let through", LOST);
  }
}

/** @type {(lane: Lane, text: string, colour: string) => void} */
function drawLabel({ context, length, height }, text, colour) {
  const [x, y] = [0.7 * length, Math.min(16 - height / 2, 0)];
  // In a narrow lane it lies over the shots.
  context.fillStyle = faded(STAGE, 0.9);
  context.beginPath();
  context.roundRect(x - 7, y - 10, context.measureText(text).width + 14, 20, 10);
  context.fill();
  context.fillStyle = colour;
  context.fillText(text, x, y);
}

/** @type {(lane: Lane, shot: Shot, time: number, colour: string) => void} */
function drawFlight(lane, shot, time, colour) {
  const { context, scale } = lane;
  if (lane.swept && time > 0) {
    const [from, to] = [shot.x * scale, (shot.x + shot.velocity * time) * scale];
    const trail = context.createLinearGradient(from, 0, to, 0);
    trail.addColorStop(0, faded(colour, 0.02));
    trail.addColorStop(1, faded(colour, 0.3));
    context.fillStyle = trail;
    context.fillRect(from, -0.5 * scale, to - from, scale);
  }
  // Slow shots leave so many outlines that each must be fainter.
  const strength = Math.min(0.25 + 0.5 * Math.abs(shot.velocity), 1);
  context.fillStyle = faded(colour, 0.1 * strength);
  context.strokeStyle = faded(colour, 0.6 * strength);
  for (let step = 0; step < time; step++) {
    shotPath(lane, shot, step);
    context.fill();
    context.stroke();
  }
  context.fillStyle = colour;
  shotPath(lane, shot, time);
  context.fill();
}

/** @type {(lane: Lane, shot: Shot, time: number) => void} */
function shotPath({ context, scale }, { plank, radius, x, angle, velocity, spin }, time) {
  context.save();
  context.translate((x + velocity * time) * scale, 0);
  context.rotate(angle + spin * time);
  if (plank) {
    context.beginPath();
    context.rect(-plank[0] * scale, -plank[1] * scale, 2 * plank[0] * scale, 2 * plank[1] * scale);
  } else {
    circlePath(context, 0, 0, radius * scale);
  }
  context.restore();
}

/** @type {(context: CanvasRenderingContext2D, x: number, y: number, size: number) => void} */
function drawImpact(context, x, y, size) {
  const glow = context.createRadialGradient(x, y, 0, x, y, 2 * size);
  glow.addColorStop(0, faded(TESTED, 0.5));
  glow.addColorStop(1, faded(TESTED, 0));
  context.fillStyle = glow;
  circlePath(context, x, y, 2 * size);
  context.fill();

  context.beginPath();
  for (let corner = 0; corner < 8; corner++) {
    const [angle, reach] = [((corner + 1) * Math.PI) / 4, corner % 2 ? 0.22 * size : size];
    context.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
  }
  context.fillStyle = TESTED;
  context.fill();
}
