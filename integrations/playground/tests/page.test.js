// Uses the page as a person would, through the command that serves it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { SCHEMA } from "../web/settings/schema.js";
import { launch } from "./browser.js";

const DESKTOP = { viewport: { width: 1200, height: 760 } };
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 };
const VIEWS = Object.keys(SCHEMA.view.options);

let server, browser, site;

before(async () => {
  server = spawn(fileURLToPath(new URL("../serve", import.meta.url)), ["0"], { stdio: ["ignore", "pipe", "pipe"] });
  let complaints = "";
  server.stderr.on("data", (text) => (complaints += text));
  for await (const line of createInterface(server.stdout)) {
    site = line.match(/http:\/\/127\.0\.0\.1:\d+\//)?.[0];
    if (site) break;
  }
  assert.ok(site, `./serve gave no address on loopback: ${complaints}`);
  browser = await launch();
});

after(async () => {
  server.kill();
  await browser?.close();
});

/** A visit to the page. It starts paused, as it does for anyone who asks for reduced motion. */
class Visit {
  constructor(page) {
    this.page = page;
  }

  settled() {
    return this.page.waitForSelector('main[aria-busy="false"]', { state: "attached" });
  }

  async choose(name, value) {
    await this.page.check(`input[name="${name}"][value="${value}"]`);
    await this.settled();
  }

  async slide(name, value) {
    await this.page.fill(`input[name="${name}"]`, String(SCHEMA[name].stops.indexOf(value)));
    await this.settled();
  }

  async click(name) {
    await this.page.getByRole("button", { name }).click();
    await this.settled();
  }

  async press(key, times = 1) {
    for (let k = 0; k < times; k++) await this.page.keyboard.press(key);
    await this.settled();
  }

  text(name) {
    return this.page.textContent(`section:not([hidden]) [data-out="${name}"]`);
  }

  async number(name) {
    return Number((await this.text(name)).replaceAll(",", "").match(/[\d.]+/)[0]);
  }

  async slider(name) {
    return SCHEMA[name].stops[await this.page.inputValue(`input[name="${name}"]`)];
  }

  /** A hash of the view's canvases. */
  async picture() {
    const images = await this.page.$$eval("section:not([hidden]) canvas", (all) => all.map((one) => one.toDataURL()));
    return createHash("sha1").update(images.join()).digest("hex");
  }

  /** The state of each control that shows. */
  controls() {
    return this.page.$$eval("input", (inputs) =>
      inputs.filter((input) => input.checkVisibility()).map(({ name, value, checked }) => [name, value, checked]),
    );
  }

  /** Where a point of the unit square is on the screen. */
  async place(x, y) {
    const box = await this.page.locator("section:not([hidden]) .square canvas").boundingBox();
    return [box.x + x * box.width, box.y + y * box.height];
  }

  /** Asserts that an action changes the picture. */
  async changes(action, message) {
    const old = await this.picture();
    await action();
    await this.settled();
    assert.notEqual(await this.picture(), old, message ?? String(action));
  }
}

/** Each visit must leave the console clean, and ask nothing of any other origin. */
function visiting(title, fragment, use, device = DESKTOP) {
  test(title, { timeout: 180_000 }, async (t) => {
    const context = await browser.newContext({ reducedMotion: "reduce", ...device });
    t.after(() => context.close());
    const [complaints, requests] = [[], []];
    context.on("console", (message) => complaints.push(message.text()));
    context.on("weberror", (error) => complaints.push(String(error.error())));
    context.on("request", (request) => requests.push(request.url()));
    const visit = new Visit(await context.newPage());
    await visit.page.goto(`${site}#${fragment}`);
    await visit.settled();
    await use(visit);
    assert.doesNotMatch(await visit.page.textContent("#notice"), /stopped/);
    assert.doesNotMatch(await visit.page.innerText("body"), /NaN|undefined|Infinity|∞/);
    assert.deepEqual(complaints, []);
    assert.ok(requests.includes(`${site}playground.wasm`));
    assert.deepEqual(
      requests.filter((url) => !url.startsWith(site)),
      [],
    );
  });
}

visiting("all structures show the same answers", "count=2000", async (visit) => {
  const answers = new Set();
  for (const layout of Object.keys(SCHEMA.layout.options)) {
    await visit.choose("layout", layout);
    for (const question of Object.keys(SCHEMA.question.options)) {
      await visit.choose("question", question);
      await visit.click("Step");
      const shown = new Set();
      for (const structure of Object.keys(SCHEMA.structure.options)) {
        await visit.choose("structure", structure);
        shown.add(`${await visit.text("found")} ${await visit.text("checksum")}`);
        assert.ok((await visit.number("found")) > 0);
        assert.equal((await visit.number("share")) === 100, structure === "brute");
        assert.match(await visit.text("queryTime"), /^[\d.]+ [µm]?s$/);
      }
      assert.equal(shown.size, 1, [layout, question, ...shown].join());
      assert.doesNotMatch(await visit.text("ranking"), /not tried/);
      answers.add(...shown);
    }
  }
  assert.equal(answers.size, 8);
});

visiting("a link to the pile brings its gravity", "#view=stepper&scene=pile", async (visit) => {
  assert.equal(await visit.slider("gravity"), SCHEMA.scene.presets.pile.gravity);
});

visiting("a mouse that leaves puts the question back where it was clicked", "", async (visit) => {
  const { mouse } = visit.page;
  await visit.changes(async () => mouse.click(...(await visit.place(0.2, 0.2))));
  const clicked = await visit.picture();
  await visit.changes(async () => mouse.move(...(await visit.place(0.9, 0.9))));
  await visit.changes(() => mouse.move(0, 0));
  assert.equal(await visit.picture(), clicked);
});

visiting("every control changes what is drawn", "", async (visit) => {
  const driven = new Set();
  /** Goes through the options, or to the ends of the slider and back. `run` makes the difference show. */
  const drive = async (name, run = () => {}) => {
    const { options, stops } = SCHEMA[name];
    const values = (
      options ? Object.keys(options) : [...new Set([await visit.slider(name), stops[0], stops.at(-1)])]
    ).reverse();
    const pictures = new Set();
    for (const value of values) {
      await (options ? visit.choose(name, value) : visit.slide(name, value));
      await run();
      pictures.add(await visit.picture());
    }
    assert.equal(pictures.size, values.length, name);
    driven.add(name);
  };
  const rerun = (steps) => async () => {
    await visit.click("Reset");
    await visit.press("s", steps);
  };

  for (const name of ["view", "structure", "cells", "cell", "question", "radius", "layout", "count"]) await drive(name);
  await visit.choose("structure", "bvh");
  await drive("bvh", rerun(3));
  await visit.choose("view", "tunnelling");
  for (const name of ["speed", "spin", "wall", "shots", "targets"]) await drive(name, rerun(2));
  await visit.choose("view", "stepper");
  await drive("scene");
  for (const name of ["gravity", "restitution", "friction"]) await drive(name, rerun(5));

  const all = await visit.page.$$eval("input", (inputs) => inputs.map(({ name }) => name));
  assert.deepEqual(driven, new Set(all));
});

for (const view of VIEWS) {
  visiting(`${view}: step, play, pause and reset`, `view=${view}`, async (visit) => {
    const clock = { structures: "step", tunnelling: "sweepOf", stepper: "time" }[view];
    const [start, first] = [await visit.text(clock), await visit.picture()];
    await visit.changes(() => visit.click("Step"));
    const stepped = await visit.text(clock);
    assert.match(stepped, /step 1$|in 1 step$|^0\.0[0-2] s$/);

    await visit.click("Play");
    const shown = visit.page.locator(`#${view} [data-out="${clock}"]`);
    await shown.filter({ hasText: /step \d\d|in \d\d+ steps|\.[3-9]\d s/ }).waitFor();
    await visit.click("Pause");
    const paused = await visit.picture();
    await visit.page.waitForTimeout(300);
    assert.equal(await visit.picture(), paused);

    await visit.click("Reset");
    assert.deepEqual([await visit.text(clock), await visit.picture()], [start, first]);
  });
}

visiting("it runs by itself", "", (visit) => visit.page.getByText(/at step \d\d/).waitFor(), { reducedMotion: null });

visiting("the mouse moves the question, its wheel sets the radius, and a click chooses a body", "", async (visit) => {
  const { mouse } = visit.page;
  await visit.changes(async () => mouse.move(...(await visit.place(0.3, 0.7))));
  const found = await visit.number("found");
  await mouse.wheel(0, -100);
  await visit.page.getByText("15% of the side").waitFor();
  await visit.settled();
  assert.ok((await visit.number("found")) > found);
  await visit.page.waitForURL(/radius=0\.15&x=0\.(3|299|301)&y=0\.(7|699|701)$/);

  await visit.choose("question", "overlaps");
  await visit.changes(async () => mouse.click(...(await visit.place(0.2, 0.2))));
  assert.notEqual(await visit.number("testedKey"), 42);
  assert.equal(await visit.text("ownKey"), "its half");
});

visiting("the keyboard alone reaches everything", "", async (visit) => {
  const focused = () => visit.page.evaluate(() => document.activeElement.name || document.activeElement.id || "canvas");
  const stops = [];
  for (let k = 0; k < 13; k++) {
    await visit.press("Tab");
    stops.push(await focused());
  }
  assert.equal(stops.join(" "), "view pause step reset share canvas structure cells cell question radius layout count");
  await visit.changes(() => visit.press("ArrowLeft"));
  assert.equal(await visit.slider("count"), 2000);

  await visit.press("Shift+Tab", 7);
  for (const key of ["ArrowUp", "ArrowLeft", "+", "-", "s", "r"]) await visit.changes(() => visit.press(key), key);
  await visit.press("Tab", 4);
  await visit.changes(() => visit.press("ArrowRight"));
  await visit.press("Shift+Tab", 4);
  await visit.changes(() => visit.press("ArrowDown"));
  assert.notEqual(await visit.number("testedKey"), 42);

  for (const key of ["2", "1", "3"]) await visit.changes(() => visit.press(key), key);
  await visit.page.focus('[data-canvas="box"]');
  await visit.changes(() => visit.press("ArrowRight"));
  const energy = await visit.number("energy");
  await visit.press("Enter");
  assert.ok((await visit.number("energy")) > energy);
  await visit.press("p");
  await visit.page.getByRole("button", { name: "Pause" }).waitFor();
});

visiting("tunnelling counts what each detector lets through", "view=tunnelling&speed=8", async (visit) => {
  await visit.press("s", 5);
  assert.ok((await visit.number("overlapThrough")) > 0);
  assert.deepEqual([await visit.number("sweepThrough"), await visit.number("sweepOf")], [0, 6]);
});

visiting("the stepper takes new physics without starting again", "view=stepper", async (visit) => {
  const energy = await visit.number("energy");
  await visit.press("s", 20);
  assert.ok((await visit.number("rate")) > 0);
  assert.equal(await visit.number("energy"), energy);
  const time = await visit.number("time");
  await visit.slide("restitution", 0.5);
  assert.equal(await visit.number("time"), time);
  await visit.press("s", 5);
  assert.ok((await visit.number("energy")) < energy);
});

visiting("a frame that is too slow can be abandoned", "count=100000&question=overlaps", async (visit) => {
  await visit.click("Step");
  const answer = await visit.text("checksum");
  const [worker] = visit.page.workers();
  await visit.page.check('input[value="brute"]');
  await visit.page.getByText("This frame is slow").waitFor();
  await Promise.all([worker.waitForEvent("close"), visit.choose("structure", "bvh")]);
  assert.deepEqual([await visit.text("checksum"), await visit.number("step")], [answer, 1]);
  assert.match(await visit.text("ranking"), /Brute forcenot tried/);
  assert.ok(await visit.page.isHidden("#slow"));
});

visiting("the copied link restores the settings", "", async (visit) => {
  await visit.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const edits = [
    async () => {
      await visit.choose("layout", "giants");
      await visit.slide("cell", 1.5);
      await visit.choose("question", "overlaps");
      await visit.page.mouse.click(...(await visit.place(0.2, 0.2)));
    },
    () => visit.choose("view", "tunnelling").then(() => visit.slide("speed", 0.75)),
    () => visit.choose("view", "stepper").then(() => visit.choose("scene", "pile")),
  ];
  for (const edit of edits) {
    await edit();
    await visit.click("Copy link");
    await visit.page.getByText("Copied a link").waitFor();
    const copy = new Visit(await visit.page.context().newPage());
    await copy.page.goto(await visit.page.evaluate(() => navigator.clipboard.readText()));
    await copy.settled();
    assert.deepEqual([await copy.controls(), await copy.picture()], [await visit.controls(), await visit.picture()]);
    await copy.page.close();
  }
});

visiting(
  "a bad link gets sane values, and says so",
  "count=1e99&radius=-3&layout=constructor&x=NaN&body=1e9&%zz=<b>",
  async (visit) => {
    assert.match(await visit.page.textContent("#notice"), /count, radius, layout, x, body, %zz,/);
    assert.deepEqual([await visit.slider("count"), await visit.slider("radius")], [100_000, 0.005]);
    assert.ok((await visit.number("found")) > 0);

    await visit.page.evaluate(() => (location.hash = "count=0&question=overlaps&body=99999&view="));
    await visit.page.getByText("circle 99 tests").waitFor();
  },
);

visiting(
  "on a phone each view fits, and touch works",
  "",
  async (visit) => {
    const { page } = visit;
    const tap = async (x, y) => page.touchscreen.tap(...(await visit.place(x, y)));
    await visit.changes(() => tap(0.3, 0.3));
    const [fingers, [x, y]] = [await page.context().newCDPSession(page), await visit.place(0.5, 0.9)];
    await fingers.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
    await fingers.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x, y: y - 200 }] });
    await fingers.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await page.waitForURL(/y=0\.30/);
    assert.equal(await page.evaluate(() => scrollY), 0);

    await visit.changes(() => page.tap('input[name="radius"]', { position: { x: 60, y: 15 } }));
    await visit.changes(() => page.tap('input[value="overlaps"]'));
    await page.evaluate(() => scrollTo(0, 0));
    await visit.changes(() => tap(0.2, 0.8));
    for (const view of VIEWS) {
      await page.tap(`input[value="${view}"]`);
      await visit.settled();
      await visit.changes(() => page.tap("#step"));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    }
    const energy = await visit.text("energy");
    await page.tap('[data-canvas="box"]');
    await page.locator('[data-out="energy"]').filter({ hasNotText: energy }).waitFor();
  },
  PHONE,
);

test("a module that won't load is explained", async (t) => {
  const page = await browser.newPage();
  t.after(() => page.close());
  for (const [status, message] of [
    [404, /is missing/],
    [200, /needs WebAssembly with SIMD/],
  ]) {
    await page.route("**/playground.wasm", (route) => route.fulfill({ status, body: "no wasm" }));
    await page.goto(site);
    assert.match(await page.locator("#notice:visible").textContent(), message);
  }
});

test("a worker that fails stops the run with a message, and Play tries again", async (t) => {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.route("**/worker.js", (route) => route.fulfill({ status: 404 }), { times: 1 });
  await page.goto(site);
  assert.match(await page.locator("#notice:visible").textContent(), /stopped: .* worker did not start/);
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByText(/at step \d\d/).waitFor();
});
