// The circles, the structure's parts, and what a question tested and found.

import { painterFor } from "./painters.js";
import { BODY, FOUND, MUTED, OWN, STAGE, TESTED, TIERS, WHITE, faded } from "./palette.js";
import { circlePath, cleared } from "./surface.js";

/** @import { Box, StructuresFrame } from "../engine/protocol.js" */
/** @import { Painter } from "./painters.js" */
/** @import { Surface } from "./surface.js" */

/**
 * @typedef {object} Subject The pointer's circle, or the chosen body.
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {boolean} isBody
 */
/** @typedef {{ x: number, y: number, span: number, framed: boolean }} CloseUp If framed, the world shows where it is. */
/** @typedef {{ frame: StructuresFrame, subject: Subject, marks: Uint8Array }} Picture */

/** A body's mark, and its place in the order of painting. */
const [PLAIN, WAS_FOUND, WAS_TESTED, BOTH] = [0, 1, 2, 3];
/** Up to so many of the chosen body's tests are each picked out. More would hide it, and the overlaps too. */
const FEW_TESTS = 150;

/** Shows a part of the unit square on a surface. */
class Camera {
  /**
   * @param {Surface} surface
   * @param {{ x: number, y: number, span: number }} sight Its centre, and what the surface's shorter side covers.
   */
  constructor({ width, height }, { x, y, span }) {
    this.scale = Math.min(width, height) / span;
    this.left = x - width / this.scale / 2;
    this.right = x + width / this.scale / 2;
    this.top = y - height / this.scale / 2;
    this.bottom = y + height / this.scale / 2;
  }

  /** @param {number} x */
  x(x) {
    return (x - this.left) * this.scale;
  }

  /** @param {number} y */
  y(y) {
    return (y - this.top) * this.scale;
  }

  /** @type {(left: number, top: number, right: number, bottom: number) => boolean} */
  sees(left, top, right, bottom) {
    return right >= this.left && left <= this.right && bottom >= this.top && top <= this.bottom;
  }

  /**
   * @param {Box} box
   * @returns {[x: number, y: number, width: number, height: number]}
   */
  rectangle([left, top, right, bottom]) {
    return [this.x(left), this.y(top), (right - left) * this.scale, (bottom - top) * this.scale];
  }
}

/**
 * @param {{ world: HTMLCanvasElement, closeUp: HTMLCanvasElement }} canvases
 * @param {StructuresFrame} frame
 * @param {Subject} subject
 * @param {CloseUp} sight
 */
export function drawStructures(canvases, frame, subject, sight) {
  const marks = new Uint8Array(frame.circles.length / 3);
  for (const body of frame.answer.found) marks[body] |= WAS_FOUND;
  for (const body of frame.answer.tested) marks[body] |= WAS_TESTED;

  const [world, closeUp] = [cleared(canvases.world), cleared(canvases.closeUp)];
  const [far, near] = [new Camera(world, { x: 0.5, y: 0.5, span: 1 }), new Camera(closeUp, sight)];
  draw(world, far, { frame, subject, marks });
  draw(closeUp, near, { frame, subject, marks });
  if (sight.framed) {
    world.context.strokeStyle = WHITE;
    world.context.strokeRect(...far.rectangle([near.left, near.top, near.right, near.bottom]));
  }
}

/** @type {(surface: Surface, camera: Camera, picture: Picture) => void} */
function draw(surface, camera, picture) {
  const { frame, subject, marks } = picture;
  const painter = painterFor(surface, marks.length * (camera.right - camera.left) * (camera.bottom - camera.top));
  // Parts that are only a few pixels wide would drown the bodies.
  const strength = Math.min(0.3 + (frame.diameter * camera.scale) / 14, 1);
  paintParts(painter, camera, frame.parts.cells, 0.2 * strength);
  paintParts(painter, camera, frame.parts.nodes, 0.42 * strength);
  paintBodies(painter, camera, picture);
  painter.finish();

  if (frame.ownCell) drawHalfNeighbourhood(surface, camera, frame.ownCell);
  if (frame.parts.sortedAxis !== null) drawSortedAxis(surface, camera, picture);
  drawTouchedParts(surface, camera, frame.parts.nodes, subject);
  if (!subject.isBody) drawTouchedParts(surface, camera, frame.parts.cells, subject);
  if (subject.isBody) drawChosenBody(surface, camera, picture);
  else drawPointer(surface, camera, subject);
}

/** @type {(painter: Painter, camera: Camera, parts: Float32Array, alpha: number) => void} */
function paintParts(painter, camera, parts, alpha) {
  const colours = TIERS.map((colour) => faded(colour, alpha));
  let lastTier = -1;
  for (let at = 0; at < parts.length; at += 5) {
    if (!camera.sees(parts[at], parts[at + 1], parts[at + 2], parts[at + 3])) continue;
    if (parts[at + 4] !== lastTier) painter.use(colours[parts[at + 4] % colours.length]);
    lastTier = parts[at + 4];
    painter.outline(camera.x(parts[at]), camera.y(parts[at + 1]), camera.x(parts[at + 2]), camera.y(parts[at + 3]));
  }
}

/** @type {(painter: Painter, camera: Camera, picture: Picture) => void} */
function paintBodies(painter, camera, { frame: { circles, diameter, answer }, subject, marks }) {
  // Of all pairs, most bodies are found, so those must not outshine the few that the chosen one tests.
  const colours = {
    [PLAIN]: BODY,
    [WAS_FOUND]: subject.isBody ? "#2aa784" : FOUND,
    [WAS_TESTED]: TESTED,
    [BOTH]: subject.isBody && answer.tested.length <= FEW_TESTS ? TESTED : FOUND,
  };
  for (const mark of [PLAIN, WAS_FOUND, WAS_TESTED, BOTH]) {
    const [solid, sheer] = [faded(colours[mark], 0.9), faded(colours[mark], 0.36)];
    painter.use(solid);
    for (let body = 0; body < marks.length; body++) {
      if (marks[body] !== mark) continue;
      const x = circles[3 * body];
      const y = circles[3 * body + 1];
      const radius = circles[3 * body + 2];
      if (!camera.sees(x - radius, y - radius, x + radius, y + radius)) continue;
      const isGiant = radius > diameter;
      if (isGiant) painter.use(sheer);
      painter.disc(camera.x(x), camera.y(y), radius * camera.scale);
      if (isGiant) painter.use(solid);
    }
  }
}

/**
 * Of the 14 cells that a body may search, five lie in the plane: its own, the next, and three in the next row.
 * @type {(surface: Surface, camera: Camera, cell: Box) => void}
 */
function drawHalfNeighbourhood({ context }, camera, cell) {
  const [x, y, width, height] = camera.rectangle(cell);
  context.save();
  // The bodies are painted already, and keep their colours.
  context.globalCompositeOperation = "lighten";
  context.strokeStyle = OWN;
  for (let neighbour = 4; neighbour < 9; neighbour++) {
    const [column, row] = [(neighbour % 3) - 1, Math.floor(neighbour / 3) - 1];
    context.fillStyle = column || row ? "#1b2a55" : "#28407f";
    context.fillRect(x + column * width, y + row * height, width, height);
    context.strokeRect(x + column * width, y + row * height, width, height);
  }
  context.restore();
}

/**
 * Sweep and prune has no cells, only an order: a ruler with a tick where each box starts, and the subject's stretch.
 * @type {(surface: Surface, camera: Camera, picture: Picture) => void}
 */
function drawSortedAxis({ context, width, height }, camera, { frame: { circles, parts }, subject, marks }) {
  const RULER = 14;
  const axis = parts.sortedAxis === 1 ? 1 : 0;
  /** @type {(from: number, length: number, across: number) => void} */
  const band = (from, length, across) =>
    axis ? context.fillRect(0, camera.y(from), across, length) : context.fillRect(camera.x(from), 0, length, across);
  const [first, last] = axis ? [camera.top, camera.bottom] : [camera.left, camera.right];
  context.fillStyle = faded(OWN, 0.12);
  band((axis ? subject.y : subject.x) - subject.radius, 2 * subject.radius * camera.scale, Math.max(width, height));
  context.fillStyle = STAGE;
  band(first, Math.max(width, height), RULER + 2);

  // One tick stands for all that start within its pixel.
  const ticks = new Uint8Array(Math.ceil((last - first) * camera.scale));
  for (let body = 0; body < marks.length; body++) {
    const pixel = Math.floor((circles[3 * body + axis] - circles[3 * body + 2] - first) * camera.scale);
    if (pixel >= 0 && pixel < ticks.length) ticks[pixel] |= 1 | (marks[body] & WAS_TESTED);
  }
  ticks.forEach((tick, pixel) => {
    context.fillStyle = tick & WAS_TESTED ? TESTED : faded(MUTED, 0.45);
    if (tick) band(first + pixel / camera.scale, 1, RULER);
  });
}

/**
 * Lights the cells or nodes that the subject's box overlaps.
 * @type {(surface: Surface, camera: Camera, parts: Float32Array, subject: Subject) => void}
 */
function drawTouchedParts({ context }, camera, parts, { x, y, radius }) {
  context.strokeStyle = faded(OWN, 0.7);
  for (let at = 0; at < parts.length; at += 5) {
    if (parts[at] > x + radius || parts[at + 1] > y + radius) continue;
    if (parts[at + 2] < x - radius || parts[at + 3] < y - radius) continue;
    const rectangle = camera.rectangle([parts[at], parts[at + 1], parts[at + 2], parts[at + 3]]);
    // Thousands of small ones would be a blot.
    if (rectangle[2] + rectangle[3] > 24) context.strokeRect(...rectangle);
  }
}

/** @type {(surface: Surface, camera: Camera, picture: Picture) => void} */
function drawChosenBody({ context }, camera, { frame: { circles, answer }, subject }) {
  const [x, y] = [camera.x(subject.x), camera.y(subject.y)];
  context.beginPath();
  for (const body of answer.tested.length <= FEW_TESTS ? answer.tested : []) {
    context.moveTo(x, y);
    context.lineTo(camera.x(circles[3 * body]), camera.y(circles[3 * body + 1]));
  }
  context.strokeStyle = faded(TESTED, 0.6);
  context.stroke();
  circlePath(context, x, y, Math.max(subject.radius * camera.scale, 2));
  context.fillStyle = faded(WHITE, subject.radius * camera.scale > 30 ? 0.3 : 1);
  context.fill();
}

/**
 * The structures are asked for its box, so that is drawn too.
 * @type {(surface: Surface, camera: Camera, subject: Subject) => void}
 */
function drawPointer({ context }, camera, { x, y, radius }) {
  context.save();
  circlePath(context, camera.x(x), camera.y(y), radius * camera.scale);
  context.fillStyle = faded(FOUND, 0.1);
  context.fill();
  context.strokeStyle = WHITE;
  context.lineWidth = 1.5;
  context.stroke();
  context.strokeStyle = faded(TESTED, 0.7);
  context.lineWidth = 1;
  context.setLineDash([4, 4]);
  context.strokeRect(...camera.rectangle([x - radius, y - radius, x + radius, y + radius]));
  context.restore();
}
