// The structures' frames, against a brute force that shares no code with them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SCHEMA } from "../web/settings/schema.js";
import { fresh, records } from "./module.js";

const STRUCTURES = [
  { brute: {} },
  { prune: {} },
  { octree: {} },
  { bvh: { rebuild: false } },
  { bvh: { rebuild: true } },
  ...[null, ...SCHEMA.cell.stops].map((cell) => ({ grid: { cell } })),
];
const LAYOUTS = Object.keys(SCHEMA.layout.options);
/** Circles that are so near to touching may go either way in f32. */
const ROUNDING = 1e-6;

const gap = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2) - a[2] - b[2];
const pairsOf = ({ found }) => records(found, 2).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
const holds = ([left, top, right, bottom], x, y) =>
  left <= x + ROUNDING && x <= right + ROUNDING && top <= y + ROUNDING && y <= bottom + ROUNDING;

/** The last of a few frames, so that structures which reuse the one before have done so. */
function frameOf(ask, setup, question) {
  return [0, 1, 2, 40, 41].map((step) => ask("structures", { setup, step, question })).at(-1);
}

for (const [layout, count] of LAYOUTS.flatMap((layout) => [100, 2000].map((count) => [layout, count]))) {
  test(`${count} circles, ${layout}: each structure finds the pairs that overlap`, () => {
    const ask = fresh();
    const frames = STRUCTURES.map((structure) => frameOf(ask, { layout, count, structure }, { overlaps: { body: 7 } }));
    const [circles, pairs] = [records(frames[0].circles, 3), pairsOf(frames[0].answer)];
    const found = new Set(pairs.map(([i, j]) => i * count + j));
    assert.ok(found.size === pairs.length && found.size > count / 10);
    assert.ok(pairs.every(([i, j]) => i < j && gap(circles[i], circles[j]) < ROUNDING));
    assert.ok(
      circles.every((a, i) => circles.every((b, j) => j <= i || gap(a, b) > -ROUNDING || found.has(i * count + j))),
    );
    assert.ok(circles.every(([x, y]) => holds([0, 0, 1, 1], x, y)));
    frames.forEach(({ answer }, k) => assert.deepEqual(pairsOf(answer), pairs, JSON.stringify(STRUCTURES[k])));
    assert.equal(frames[0].answer.tests, (count * (count - 1)) / 2);
    assert.equal(frames[0].answer.tested.length, count - 8);
  });

  test(`${count} circles, ${layout}: each structure finds what is near, among what it says it tested`, () => {
    const [ask, near] = [fresh(), { x: 0.47, y: 0.55, radius: 0.12 }];
    for (const structure of STRUCTURES) {
      const { circles, answer, parts } = frameOf(ask, { layout, count, structure }, { near });
      const [name, bodies] = [JSON.stringify(structure), records(circles, 3)];
      const expected = [...bodies.keys()].filter((body) => gap(bodies[body], Object.values(near)) <= 0);
      assert.ok(expected.length > 0);
      assert.deepEqual([...answer.found.sort()], expected, name);
      assert.equal(answer.tested.length, answer.tests, name);
      assert.ok(
        expected.every((body) => answer.tested.includes(body)),
        name,
      );

      const boxes = [...records(parts.cells, 5), ...records(parts.nodes, 5)];
      const isDrawn = bodies.every(([x, y, radius]) => boxes.some((box) => holds(box, x - radius, y - radius)));
      assert.equal(isDrawn, !structure.brute && !structure.prune, name);
    }
  });
}

test("at 100,000 circles, all but brute force agree on the pairs, and all on what is near", () => {
  const ask = fresh();
  for (const layout of LAYOUTS) {
    const answer = (structure, question) =>
      ask("structures", { setup: { layout, count: 100_000, structure }, step: 9, question }).answer;
    const pairs = STRUCTURES.slice(1, 6).map((structure) => answer(structure, { overlaps: { body: 0 } }));
    const keys = pairs.map(({ found }) => new BigUint64Array(found.buffer).sort());
    const near = STRUCTURES.slice(0, 6).map((structure) =>
      answer(structure, { near: { x: 0.5, y: 0.5, radius: 0.1 } }),
    );
    assert.ok(keys[0].length > 10_000 && near[0].found.length > 1000);
    keys.forEach((found) => assert.deepEqual(found, keys[0]));
    near.forEach(({ found }) => assert.deepEqual(found.sort(), near[0].found));
  }
});

test("a body tests whatever it overlaps in its half of the neighbourhood, and is tested by the rest", () => {
  const [ask, setup] = [fresh(), { layout: "even", count: 500, structure: { grid: { cell: 2 } } }];
  const frames = Array.from({ length: 500 }, (_, body) =>
    ask("structures", { setup, step: 0, question: { overlaps: { body } } }),
  );
  const circles = records(frames[0].circles, 3);
  frames.forEach(({ ownCell }, body) => {
    const [x, y, radius] = circles[body];
    assert.ok(holds(ownCell, x - radius, y - radius));
    assert.ok(Math.abs(ownCell[2] - ownCell[0] - 2 * frames[0].diameter) < ROUNDING);
  });
  const tests = (own, other) => frames[own].answer.tested.includes(other);
  let across = 0;
  for (const [i, j] of pairsOf(frames[0].answer)) {
    assert.ok(tests(i, j) || tests(j, i));
    const order = frames[j].ownCell[1] - frames[i].ownCell[1] || frames[j].ownCell[0] - frames[i].ownCell[0];
    if (order) assert.ok(order > 0 ? tests(i, j) : tests(j, i), `${i} and ${j}`);
    across += Number(order !== 0);
  }
  assert.ok(across > 30);
});

test("a rebuilt BVH is that of a fresh start, and a refitted one keeps its shape", () => {
  const nodes = (rebuild, steps) => {
    const [ask, setup] = [fresh(), { layout: "even", count: 2000, structure: { bvh: { rebuild } } }];
    return steps.map((step) => ask("structures", { setup, step, question: { overlaps: { body: 0 } } })).at(-1).parts
      .nodes;
  };
  const depths = (parts) => parts.filter((_, at) => at % 5 === 4);
  assert.deepEqual(nodes(true, [0, 5]), nodes(false, [5]));
  assert.notDeepEqual(nodes(false, [0, 5]), nodes(false, [5]));
  assert.deepEqual(depths(nodes(false, [0, 5])), depths(nodes(false, [0])));
});

test("sweep and prune sorts a column along its length", () => {
  const setup = { layout: "column", count: 500, structure: { prune: {} } };
  assert.equal(frameOf(fresh(), setup, { overlaps: { body: 0 } }).parts.sortedAxis, 1);
});

test("a bad request gets a message, and the module goes on", () => {
  const ask = fresh();
  const request = (changes, body = 0) => ({
    setup: { layout: "even", count: 100, structure: { brute: {} }, ...changes },
    step: 0,
    question: { overlaps: { body } },
  });
  assert.throws(() => ask("structures", request({ count: 1e9 })), /number of circles is 1000000000/);
  assert.throws(() => ask("structures", request({ layout: "spiral" })), /unknown variant `spiral`/);
  assert.throws(() => ask("structures", request({ structure: { grid: { cell: 0 } } })), /cell size/);
  assert.throws(() => ask("structures", request({}, 100)), /chosen body is 100/);
  assert.equal(ask("structures", request({})).answer.tests, 4950);
});
