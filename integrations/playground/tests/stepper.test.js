// The stepper's frames, against physics.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SCHEMA } from "../web/settings/schema.js";
import { fresh, records } from "./module.js";

const { gas: ELASTIC, pile: GRANULAR } = SCHEMA.scene.presets;
const total = ({ energy }) => energy.kinetic + energy.rotational + energy.potential;

/** Runs go by simulated time, as a step is cut short on a busy machine. */
function start(scene) {
  const ask = fresh();
  const frame = (physics, more) =>
    ask("stepper", { scene, physics, kick: null, restart: false, advance: false, ...more });
  const until = (time, physics) => {
    let last;
    do last = frame(physics, { advance: true });
    while (last.time < time);
    return last;
  };
  return { frame, until };
}

function assertApart(frame) {
  const spheres = records(frame.spheres, 5);
  spheres.forEach(([x, y, radius], i) => {
    assert.ok(Math.min(x, y, 1 - x, 1 - y) > radius - 1e-6, `sphere ${i} is in a wall`);
    assert.ok(spheres.slice(0, i).every((other) => Math.hypot(x - other[0], y - other[1]) > radius + other[2] - 1e-6));
  });
}

test("an elastic gas keeps its energy, under gravity too, and collides at the rate of kinetic theory", () => {
  const { frame, until } = start("gas");
  const [first, mixed, last] = [frame(ELASTIC), until(6, ELASTIC), until(12, ELASTIC)];
  assert.ok(Math.abs(total(last) / total(first) - 1) < 1e-10);
  assertApart(last);

  // Enskog's rate for discs, with Henderson's contact value. It leaves out the walls and the three large spheres.
  const small = records(last.spheres, 5).slice(0, -3);
  const [count, radius] = [small.length, small[0][2]];
  const [area, speed] = [count * Math.PI * radius ** 2, small.reduce((sum, sphere) => sum + sphere[4], 0) / count];
  const expected = (2 * Math.SQRT2 * count ** 2 * radius * speed * (1 - (7 * area) / 16)) / (1 - area) ** 2;
  const ratio = (last.collisions - mixed.collisions) / (last.time - mixed.time) / expected;
  assert.ok(ratio > 0.95 && ratio < 1.25, String(ratio));

  const heavy = { ...ELASTIC, gravity: 0.2 };
  const [lifted, fallen] = [frame(heavy), until(14, heavy)];
  assert.deepEqual([lifted.spheres, lifted.time, lifted.collisions], [last.spheres, last.time, last.collisions]);
  assert.ok(fallen.energy.potential < 0.9 * lifted.energy.potential);
  assert.ok(Math.abs(total(fallen) / total(lifted) - 1) < 1e-6);
});

test("restitution and friction take hold in a running gas", () => {
  for (const change of [{ restitution: 0.8 }, { friction: 0.5 }]) {
    const { until } = start("gas");
    const [before, after] = [until(1, ELASTIC), until(3, { ...ELASTIC, ...change })];
    assert.ok(total(after) < 0.8 * total(before));
    assert.equal(after.energy.rotational > 0, "friction" in change);
  }
});

test("a pile comes to rest with no overlap, and a kick wakes it", () => {
  const { frame, until } = start("pile");
  const still = until(25, GRANULAR);
  assert.equal(still.energy.kinetic, 0);
  assert.ok(still.energy.potential < 0.25 * GRANULAR.gravity);
  assertApart(still);
  assert.ok(frame(GRANULAR, { kick: [0.5, 0] }).energy.kinetic > 0);
  assert.ok(until(25.5, GRANULAR).collisions > still.collisions);
});

test("the ends of the sliders can follow each other in a running scene", () => {
  for (const scene of ["gas", "pile"]) {
    const { frame, until } = start(scene);
    let { time } = until(0.7, { gravity: 3, restitution: 0.9, friction: 0 });
    for (let ends = 7; ends >= 0; ends--) {
      const physics = { gravity: ends & 1 ? 3 : 0, restitution: ends & 2 ? 0 : 1, friction: ends & 4 ? 1 : 0 };
      frame(physics, { kick: [0.5, 0.05] });
      assertApart(until((time += 0.06), physics));
    }
  }
});

test("the crate's message for a bad material comes through", () => {
  assert.throws(() => start("gas").frame({ ...ELASTIC, restitution: 2 }), /restitution/);
});
