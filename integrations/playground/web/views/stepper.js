// The stepper view: its requests, its figures and charts, and kicks.

import { CHART_SPAN, drawChart } from "../draw/chart.js";
import { FOUND, LOST, OWN, TESTED } from "../draw/palette.js";
import { drawBox } from "../draw/stepper.js";
import { canvasIn, write } from "../ui/dom.js";
import { percent, whole } from "../ui/format.js";
import { nudged, onKeys, pointOf } from "../ui/pointing.js";

/** @import { Point, StepperFrame } from "../engine/protocol.js" */
/** @import { Host, View } from "./view.js" */

/** @typedef {StepperFrame["energy"] & { time: number, collisions: number, rate: number }} Sample */

/** @type {Record<string, string>} */
const HINTS = {
  gas: "Each collision has its exact time, so the energy holds until you move a slider or click to kick.",
  pile: "Watch the collisions die away as the grains pour, roll and fall asleep without sinking into each other, then click to kick them awake.",
};
/** The simulated seconds over which collisions are counted. */
const WINDOW = 0.25;

/** @type {(section: HTMLElement, host: Host) => View} */
export function stepperView(section, { refresh }) {
  const box = canvasIn(section, "box");
  /** @type {Sample[]} */
  let history = [];
  /** @type {Point} */
  let aim = [0.5, 0.5];
  let [isKicking, lastScene] = [false, ""];

  const kickAt = (/** @type {Point} */ point) => {
    [aim, isKicking] = [point, true];
    refresh();
  };
  const onArrow = (/** @type {Point} */ direction) => {
    aim = nudged(aim, direction);
    refresh();
  };
  box.addEventListener("click", (event) => kickAt(pointOf(box, event)));
  onKeys(box, onArrow, { Enter: () => kickAt(aim) });
  for (const type of ["focus", "blur"]) box.addEventListener(type, refresh);

  return {
    interval: 1000 / 60,
    resumable: false,
    async frame(ask, { settings: { scene, gravity, restitution, friction }, restart, advance }) {
      /** @type {Point} */
      const target = [aim[0], 1 - aim[1]];
      const [physics, kick] = [{ gravity, restitution, friction }, isKicking ? target : null];
      isKicking = false;
      const frame = await ask("stepper", { scene, physics, kick, restart, advance });

      if (restart || scene !== lastScene) [history, lastScene] = [[], scene];
      const elapsed = frame.time - (history.at(-1)?.time ?? 0);
      history = extended(history, frame);
      return () => {
        const { kinetic, rotational, potential } = frame.energy;
        write(section, {
          hint: HINTS[scene],
          rate: whole(history[history.length - 1].rate),
          collisions: `${whole(frame.collisions)} so far`,
          energy: (kinetic + rotational + potential).toFixed(6),
          spheres: whole(frame.spheres.length / 5),
          time: `${frame.time.toFixed(2)} s`,
          pace: advance && elapsed < 0.99 / 60 ? `costly: steps cut to ${percent(60 * elapsed)}` : "simulated",
        });
        drawBox(box, frame, { showSpin: friction > 0, aim: box.matches(":focus-visible") ? target : null });
        drawChart(canvasIn(section, "energy"), history, [
          { colour: OWN, top: (sample) => sample.potential },
          { colour: LOST, top: (sample) => sample.potential + sample.rotational },
          { colour: FOUND, top: (sample) => sample.potential + sample.rotational + sample.kinetic },
        ]);
        drawChart(canvasIn(section, "rate"), history, [{ colour: TESTED, top: (sample) => sample.rate }]);
      };
    },
  };
}

/** @type {(history: Sample[], frame: StepperFrame) => Sample[]} */
function extended(history, { time, collisions, energy }) {
  const earlier = history.filter((sample) => sample.time < time && sample.time >= time - CHART_SPAN);
  // Steps that are cut short would otherwise pile up samples without limit.
  if (earlier.length > 1 && time - earlier[earlier.length - 2].time < 1 / 60) earlier.pop();
  const from = earlier.find((sample) => sample.time >= time - WINDOW) ?? { time: 0, collisions: 0 };
  const rate = time > from.time ? (collisions - from.collisions) / (time - from.time) : 0;
  return [...earlier, { time, collisions, rate, ...energy }];
}
