// Every setting. The controls and the link are both made from this.

/** @import { ViewName } from "../engine/protocol.js" */

export const DEFAULTS = {
  view: /** @type {ViewName} */ ("structures"),

  structure: "grid",
  cells: "set",
  cell: 4,
  bvh: "refitted",
  question: "near",
  radius: 0.12,
  layout: "even",
  count: 3000,
  x: 0.5,
  y: 0.5,
  body: 42,

  speed: 3,
  shots: "both",
  targets: "both",
  spin: 0.3,
  wall: 0.15,

  scene: "gas",
  gravity: 0,
  restitution: 1,
  friction: 0,
};

/** @typedef {typeof DEFAULTS} Settings */
/** @typedef {{ label: string, shown(settings: Settings): boolean }} Control */
/** @typedef {Control & { options: Record<string, string>, presets?: Record<string, Partial<Settings>> }} Choice */
/** @typedef {Control & { stops: number[], text(value: number): string }} Slider */
/** @typedef {{ most: number, decimals: number }} Pointed A number from zero up, which is set by pointing. */

/** @type {(view: ViewName, also?: Partial<Settings>) => (settings: Settings) => boolean} */
const inView = (view, also) => (settings) => holds(settings, { view, ...also });

/** @type {(step: number, last: number) => number[]} */
const multiples = (step, last) =>
  Array.from({ length: Math.round(last / step) + 1 }, (_, k) => Number((k * step).toFixed(2)));

/** @type {(unit: string) => (value: number) => string} */
const diameters = (unit) => (value) => `${value} ${value === 1 ? "diameter" : "diameters"}${unit}`;

export const STRUCTURES = {
  grid: "Hash grid",
  brute: "Brute force",
  prune: "Sweep and prune",
  octree: "Loose octree",
  bvh: "BVH",
};

export const RADII = [0.005, 0.007, 0.01, 0.014, 0.02, 0.03, 0.04, 0.05, 0.065, 0.08, 0.1, 0.12, 0.15, 0.2, 0.25, 0.3];

/** @type {Record<keyof Settings, Choice | Slider | Pointed>} */
export const SCHEMA = {
  view: {
    label: "View",
    shown: () => true,
    options: { structures: "Structures", tunnelling: "Tunnelling", stepper: "Stepper" },
  },

  structure: { label: "Structure", shown: inView("structures"), options: STRUCTURES },
  cells: {
    label: "Cells",
    shown: inView("structures", { structure: "grid" }),
    options: { set: "Set the size", chosen: "Left to the grid" },
  },
  cell: {
    label: "Cell size",
    shown: inView("structures", { structure: "grid", cells: "set" }),
    stops: [0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24],
    text: diameters(""),
  },
  bvh: {
    label: "Each step, the BVH is",
    shown: inView("structures", { structure: "bvh" }),
    options: { refitted: "Refitted", rebuilt: "Rebuilt" },
  },
  question: {
    label: "Question",
    shown: inView("structures"),
    options: { near: "What is near?", overlaps: "Which overlap?" },
  },
  radius: {
    label: "Radius, or the wheel",
    shown: inView("structures", { question: "near" }),
    stops: RADII,
    text: (value) => `${Number((100 * value).toFixed(1))}% of the side`,
  },
  layout: {
    label: "Layout",
    shown: inView("structures"),
    options: { even: "Even", clustered: "Clustered", column: "Column", giants: "Giants" },
  },
  count: {
    label: "Circles",
    shown: inView("structures"),
    stops: [100, 200, 500, 1000, 2000, 3000, 5000, 10_000, 20_000, 30_000, 50_000, 100_000],
    text: (value) => value.toLocaleString("en"),
  },
  x: { most: 1, decimals: 3 },
  y: { most: 1, decimals: 3 },
  body: { most: 99_999, decimals: 0 },

  speed: {
    label: "Speed",
    shown: inView("tunnelling"),
    stops: [0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16],
    text: diameters(" a step"),
  },
  shots: { label: "Fire", shown: inView("tunnelling"), options: { balls: "Balls", planks: "Planks", both: "Both" } },
  targets: {
    label: "At",
    shown: inView("tunnelling"),
    options: { walls: "Walls", eachOther: "Each other", both: "Both" },
  },
  spin: {
    label: "Spin of planks",
    shown: inView("tunnelling"),
    stops: multiples(0.1, 2),
    text: (value) => `${value.toFixed(1)} radians a step`,
  },
  wall: {
    label: "Thickness of walls",
    shown: inView("tunnelling"),
    stops: [0.01, 0.05, 0.15, 0.3, 0.5, 1, 2, 3],
    text: diameters(""),
  },

  scene: {
    label: "Scene",
    shown: inView("stepper"),
    options: { gas: "A gas", pile: "A pile" },
    presets: {
      gas: { gravity: 0, restitution: 1, friction: 0 },
      pile: { gravity: 0.8, restitution: 0.6, friction: 0.4 },
    },
  },
  gravity: {
    label: "Gravity",
    shown: inView("stepper"),
    stops: [0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.2, 2, 3],
    text: (value) => `${value} sides/s²`,
  },
  restitution: {
    label: "Restitution",
    shown: inView("stepper"),
    stops: [...multiples(0.1, 0.9), 0.95, 0.98, 0.99, 1],
    text: (value) => value.toFixed(2),
  },
  friction: {
    label: "Friction",
    shown: inView("stepper"),
    stops: multiples(0.05, 1),
    text: (value) => value.toFixed(2),
  },
};

export const NAMES = /** @type {(keyof Settings)[]} */ (Object.keys(SCHEMA));

/**
 * Whether the settings have all of these values.
 * @param {Settings} settings
 * @param {Partial<Settings>} values
 */
export function holds(settings, values) {
  return NAMES.every((name) => !(name in values) || settings[name] === values[name]);
}

/**
 * There is always one, however few the circles become.
 * @param {Settings} settings
 */
export function chosenBody({ body, count }) {
  return body % count;
}
