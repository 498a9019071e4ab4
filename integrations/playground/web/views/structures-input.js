// The pointer, the wheel and the keys on the structures view.

import { RADII, chosenBody } from "../settings/schema.js";
import { nudged, onKeys, pointOf } from "../ui/pointing.js";

/** @import { Point } from "../engine/protocol.js" */
/** @import { Host } from "./view.js" */

/** @type {(canvas: HTMLCanvasElement, host: Host, circles: () => Float32Array) => void} */
export function listen(canvas, { settings, change }, circles) {
  const isNear = () => settings().question === "near";
  const moveTo = (/** @type {Point} */ [x, y]) => change({ x, y });
  const choose = (/** @type {number | undefined} */ body) => body !== undefined && change({ body });
  const widen = (/** @type {number} */ stops) =>
    isNear() && change({ radius: RADII[RADII.indexOf(settings().radius) + stops] ?? settings().radius });

  const point = (/** @type {PointerEvent} */ event) => {
    if (isNear()) moveTo(pointOf(canvas, event));
    else if (event.buttons) choose(nearest(circles(), pointOf(canvas, event)));
  };
  canvas.addEventListener("pointerdown", point);
  canvas.addEventListener("pointermove", point);

  // On its way to a control, a mouse would drag the question to the edge. It goes back to where it was, or was clicked.
  /** @type {Point} */
  let rest = [settings().x, settings().y];
  for (const type of ["pointerenter", "pointerup"]) {
    canvas.addEventListener(type, () => (rest = [settings().x, settings().y]));
  }
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && isNear() && moveTo(rest));

  // A touchpad sends many small turns.
  let turned = 0;
  const turn = (/** @type {WheelEvent} */ event) => {
    if (!isNear() || event.ctrlKey) return;
    event.preventDefault();
    turned += event.deltaY;
    if (Math.abs(turned) < 40 && event.deltaMode === WheelEvent.DOM_DELTA_PIXEL) return;
    widen(-Math.sign(turned));
    turned = 0;
  };
  canvas.addEventListener("wheel", turn, { passive: false });

  const onArrow = (/** @type {Point} */ direction) => {
    const [x, y] = isNear() ? [settings().x, settings().y] : circles().subarray(3 * chosenBody(settings()));
    if (isNear()) moveTo(nudged([x, y], direction));
    else choose(nearest(circles(), [x, y], direction));
  };
  onKeys(canvas, onArrow, { "+": () => widen(1), "=": () => widen(1), "-": () => widen(-1) });
}

/**
 * The circle that is nearest, or that the point is deepest in.
 * @param {Float32Array} circles
 * @param {Point} point
 * @param {Point} [direction] If given, only circles within 45 degrees of it count.
 */
function nearest(circles, [x, y], direction) {
  let [best, least] = [/** @type {number | undefined} */ (undefined), Infinity];
  for (let body = 0; body < circles.length / 3; body++) {
    const [right, down] = [circles[3 * body] - x, circles[3 * body + 1] - y];
    const distance = Math.sqrt(right * right + down * down);
    const isAhead = !direction || right * direction[0] + down * direction[1] > Math.SQRT1_2 * distance;
    const gap = distance - circles[3 * body + 2];
    if (isAhead && gap < least) [best, least] = [body, gap];
  }
  return best;
}
