// The two detectors, against the geometry of the shots.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SCHEMA } from "../web/settings/schema.js";
import { fresh } from "./module.js";

const ask = fresh();

function run(changes, steps) {
  const setup = { shots: "both", targets: "both", speed: 3, spin: 0.3, wall: 0.15, ...changes };
  return Array.from({ length: steps }, (_, step) => ask("tunnelling", { setup, restart: step === 0, advance: true }));
}

/** Each round that Sweep has stopped, in each frame that shows it. */
const impacts = (frames) =>
  frames.flatMap(({ rounds, sweep }) =>
    sweep.outcomes.flatMap((outcome, lane) => (outcome.kind === "stopped" ? [{ ...rounds[lane], ...outcome }] : [])),
  );

test("Sweep stops every shot at every speed", () => {
  for (const speed of SCHEMA.speed.stops) {
    for (const [spin, wall] of [
      [0, 0.01],
      [0.3, 3],
      [2, 0.01],
    ]) {
      const frames = run({ speed, spin, wall }, 400);
      const { sweep, rounds } = frames.at(-1);
      const fired = new Set(frames.flatMap((frame) => frame.rounds.map(({ fired }, lane) => `${lane} ${fired}`))).size;
      const flying = sweep.outcomes.filter(({ kind }) => kind === "flying").length;
      assert.ok(fired > 2 * rounds.length);
      assert.deepEqual([sweep.through, sweep.stopped], [0, fired - flying], `${speed} ${spin} ${wall}`);
    }
  }
});

test("the overlap check lets a ball through as often as its steps straddle the target", () => {
  for (const [targets, speed, caught] of [
    ["walls", 1, 1],
    ["walls", 3, 1.15 / 3],
    ["walls", 12, 1.15 / 12],
    ["eachOther", 4, 2 / 8],
  ]) {
    const { stopped, through } = run({ shots: "balls", targets, speed }, 3000).at(-1).overlap;
    const shots = stopped + through;
    const error = Math.sqrt((caught * (1 - caught)) / shots);
    assert.ok(shots > 400 && Math.abs(stopped / shots - caught) <= 4 * error, `${stopped} of ${shots} at ${speed}`);
  }
});

test("a ball's impact is dated when its gap closes", () => {
  const all = impacts(run({ shots: "balls", speed: 8 }, 200));
  assert.ok(all.some(({ target }) => target.wall) && all.some(({ target }) => target.shot));
  for (const { shot, target, time, point } of all) {
    const front = shot.x + shot.velocity * time + 0.5;
    const face = target.wall
      ? target.wall.x - target.wall.thickness / 2
      : target.shot.x + target.shot.velocity * time - 0.5;
    assert.ok(Math.abs(front - face) < 1e-9 && Math.abs(point[0] - face) < 1e-9);
  }
});

test("a spinning plank's impact is dated when a corner first reaches the wall", () => {
  const all = impacts(run({ shots: "planks", targets: "walls", speed: 2, spin: 1.5 }, 100));
  assert.ok(all.length > 0);
  for (const { shot, target, time } of all) {
    const gap = (at) => {
      const angle = shot.angle + shot.spin * at;
      const reach = shot.plank[0] * Math.abs(Math.cos(angle)) + shot.plank[1] * Math.abs(Math.sin(angle));
      return target.wall.x - target.wall.thickness / 2 - (shot.x + shot.velocity * at + reach);
    };
    assert.ok(gap(time) < 1e-3);
    for (let share = 0; share <= 1000; share++) assert.ok(gap((time * share) / 1000) > -1e-9);
  }
});

test("a speed of zero is refused", () => {
  assert.throws(() => run({ speed: 0 }, 1), /the speed is 0/);
});
