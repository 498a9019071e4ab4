// The structures view: its requests and its figures.

import { drawStructures } from "../draw/structures.js";
import { chosenBody } from "../settings/schema.js";
import { canvasIn, find, write } from "../ui/dom.js";
import { counted, duration, percent, whole } from "../ui/format.js";
import { Ranking } from "../ui/ranking.js";
import { listen } from "./structures-input.js";

/** @import { CloseUp, Subject } from "../draw/structures.js" */
/** @import { StructuresFrame, StructuresRequest } from "../engine/protocol.js" */
/** @import { Settings } from "../settings/schema.js" */
/** @import { Host, View } from "./view.js" */

/** @type {Record<string, Record<string, string>>} */
const HINTS = {
  near: {
    grid: "Point anywhere: the grid tests only the nearby cells, so larger cells leave a wider amber fringe of wasted tests.",
    brute: "Point anywhere: brute force tests every circle to find the few green ones, so everything else turns amber.",
    prune:
      "Point anywhere: sweep and prune sorts along one axis, so it tests a whole amber stripe, which only the column keeps short.",
    octree:
      "Point anywhere: the octree opens the bright nodes, and tests all that they hold, in amber if it is out of reach.",
    bvh: "Point anywhere: the BVH opens the bright nodes, which swell if it is only refitted, until it has to be built again.",
  },
  overlaps: {
    grid: "Pick a circle: it searches only the blue half of its neighbourhood, and the next eight in memory, since the other half will search for it.",
    brute:
      "Pick a circle: it tests every later one, wherever that is, so ten times the circles cost a hundred times as much.",
    prune:
      "Pick a circle: it tests all that start within its own stretch of the sorted axis, however far off they are on the other.",
    octree:
      "Pick a circle: it goes down the nodes that it touches, and tests only the circles that come after it in the tree.",
    bvh: "Pick a circle: it is tested against its own leaf, and against the earlier leaves that it touches, sixteen circles at a time.",
  },
};

/** A paused scene is asked again until it has so many times, unless one takes longer than this many milliseconds. */
const [WARM, SLOW] = [8, 30];

/** Of the latest times. The first half of a few is dropped, as it includes allocating and warming up. */
class Mean {
  /** @type {number[]} */
  #times = [];

  /** @param {number} time */
  add(time) {
    if (this.#times.push(time) > 90) this.#times.shift();
  }

  get count() {
    return this.#times.length;
  }

  get value() {
    const times = this.#times.slice(Math.floor(Math.min(this.count, WARM) / 2));
    return times.reduce((sum, time) => sum + time, 0) / Math.max(times.length, 1);
  }
}

/** @type {(section: HTMLElement, host: Host) => View} */
export function structuresView(section, host) {
  const canvases = { world: canvasIn(section, "world"), closeUp: canvasIn(section, "closeUp") };
  const ranking = new Ranking(find(section, '[data-out="ranking"]', HTMLElement));
  let [step, building, asking] = [0, "", ""];
  let [buildTime, queryTime] = [new Mean(), new Mean()];
  /** @type {Float32Array} */
  let circles = new Float32Array();
  listen(canvases.world, host, () => circles);

  return {
    interval: 1000 / 60,
    resumable: true,
    async frame(ask, { settings, restart, advance }) {
      if (restart) step = 0;
      const request = requestFor(settings, step + Number(advance));
      const frame = await ask("structures", request);
      [step, circles] = [request.step, frame.circles];

      const { layout, count, question, radius, x, y, structure } = settings;
      const scene = [layout, count, question, question === "near" && [radius, x, y]].join();
      const setup = JSON.stringify(request.setup);
      if (setup !== building) [building, buildTime] = [setup, new Mean()];
      if (setup + scene !== asking) [asking, queryTime] = [setup + scene, new Mean()];
      if (frame.buildTime !== null) buildTime.add(frame.buildTime);
      queryTime.add(frame.answer.queryTime);
      if (!advance && queryTime.count < WARM && frame.answer.queryTime < SLOW) host.refresh();

      return () => {
        write(section, {
          ...figures(frame, settings),
          hint: hintFor(frame, settings),
          buildTime: buildTime.count > 1 ? duration(buildTime.value) : "not yet",
          queryTime: duration(queryTime.value),
          step: `at step ${whole(step)}`,
        });
        ranking.record(scene, structure, queryTime.value);
        const subject = subjectOf(frame, settings);
        drawStructures(canvases, frame, subject, closeUpOf(subject, frame.diameter, settings));
      };
    },
  };
}

/** @type {(settings: Settings, step: number) => StructuresRequest} */
function requestFor(settings, step) {
  const { layout, count, structure, cells, cell, bvh, question, x, y, radius } = settings;
  const options = { grid: { cell: cells === "set" ? cell : null }, bvh: { rebuild: bvh === "rebuilt" } }[structure];
  return {
    setup: { layout, count, structure: { [structure]: options ?? {} } },
    step,
    question: question === "near" ? { near: { x, y, radius } } : { overlaps: { body: chosenBody(settings) } },
  };
}

/** @type {(frame: StructuresFrame, settings: Settings) => Subject} */
function subjectOf({ circles }, settings) {
  if (settings.question === "near") return { x: settings.x, y: settings.y, radius: settings.radius, isBody: false };
  const [x, y, radius] = circles.subarray(3 * chosenBody(settings));
  return { x, y, radius, isBody: true };
}

/**
 * It holds the chosen body's cells, or the pointer's circle. Where that would be a blur, it shows the circle's rim.
 * @type {(subject: Subject, diameter: number, settings: Settings) => CloseUp}
 */
function closeUpOf({ x, y, radius, isBody }, diameter, { structure, cells, cell }) {
  const [usual, widest] = [16 * diameter, 60 * diameter];
  if (isBody) {
    const around = structure === "grid" && cells === "set" ? Math.max(10, 4.2 * cell) * diameter : usual;
    return { x, y, span: Math.max(3 * radius, around), framed: true };
  }
  if (3 * radius <= widest) return { x, y, span: Math.max(3 * radius, usual), framed: false };
  return { x: x + radius < 1 ? x + radius : x - radius, y, span: widest, framed: true };
}

/** @type {(frame: StructuresFrame, settings: Settings) => string} */
function hintFor({ parts, ownCell }, { structure, question, cells, cell }) {
  if (structure !== "grid") return HINTS[question][structure];
  if (!parts.levels.length)
    return "Cells don't pay here, so the grid keeps the circles in nodes of sixteen: add circles, or set a size, to see cells.";
  if (question === "overlaps" && !ownCell)
    return "This circle suits no cell, so the grid keeps it in a small tree, from which it searches all the cells under it.";
  if (question === "near" && cells === "chosen")
    return "The grid picks tall cells afresh at each step, from a sample of the circles, so they shimmer: pause to see them.";
  if (question === "near" && cell < 1)
    return "These cells are smaller than the circles, so far ones share their buckets and are tested in vain.";
  return HINTS[question].grid;
}

/** @type {(frame: StructuresFrame, settings: Settings) => Record<string, string>} */
function figures(frame, settings) {
  const { found, tested, tests } = frame.answer;
  const [{ count }, isNear] = [settings, settings.question === "near"];
  const bruteForce = isNear ? count : (count * (count - 1)) / 2;
  return {
    share: percent(tests / bruteForce),
    tests: counted(tests, "test"),
    foundName: isNear ? "Circles found" : "Pairs found",
    found: whole(isNear ? found.length : found.length / 2),
    checksum: `checksum ${checksum(found, isNear ? 1 : 2)}`,
    parts: describeParts(frame, settings),
    testedKey: isNear ? "tested in vain" : `circle ${chosenBody(settings)} tests ${whole(tested.length)}`,
    foundKey: isNear ? "found" : "overlapping",
    ownKey: frame.ownCell ? "its half" : frame.parts.nodes.length ? "its nodes" : "",
  };
}

/** @type {(frame: StructuresFrame, settings: Settings) => string} */
function describeParts({ parts: { levels, nodes, sortedAxis }, diameter }, { structure, cells, cell }) {
  if (sortedAxis !== null) return `sorted along ${"xyz"[sortedAxis]}`;
  if (structure === "brute") return "a plain list";
  if (!levels.length) return `${structure === "grid" ? "no cells, " : ""}${counted(nodes.length / 5, "node")}`;
  const [width, height] = levels[0].cell.map((edge) => edge / diameter);
  // The grid drops cells that turn out crowded, even if their size was set.
  if (cells === "set" && Math.abs(width - cell) + Math.abs(height - cell) > 0.01) return "too full, so it chose";
  return levels.length > 1 ? `${levels.length} levels of cells` : `cells of ${width.toFixed(1)} × ${height.toFixed(1)}`;
}

/**
 * It ignores the order of the results, so structures that agree show the same one.
 * @param {Uint32Array} found
 * @param {number} width How many bodies make a result.
 */
function checksum(found, width) {
  let sum = 0;
  for (let at = 0; at < found.length; at += width) {
    const mixed = Math.imul(Math.imul(found[at] + 1, 0x9e3779b1) ^ found[at + width - 1], 0x85ebca6b);
    sum = (sum + (mixed ^ (mixed >>> 15))) >>> 0;
  }
  return (sum >>> 8).toString(16).padStart(6, "0");
}
