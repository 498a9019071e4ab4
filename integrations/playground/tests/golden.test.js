// The crate's golden hashes, computed by Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { launch } from "./browser.js";
import { module } from "./module.js";

test("wasm with SIMD gives the bits that every other target does", async (t) => {
  const wasm = readFileSync(new URL("../target/wasm32-unknown-unknown/release/examples/golden.wasm", import.meta.url));
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const { instructions, computed, expected } = await page.evaluate(async (base64) => {
    const { instance } = await WebAssembly.instantiate(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
    const address = instance.exports.report();
    const text = new Uint8Array(instance.exports.memory.buffer, address);
    return JSON.parse(new TextDecoder().decode(text.subarray(0, text.indexOf(0))));
  }, wasm.toString("base64"));
  assert.equal(instructions, "WasmSimd128");
  assert.match(expected, /\d{15}/);
  assert.equal(computed, expected);
});

test("the page's module has no test code to call", () => {
  const functions = WebAssembly.Module.exports(module).filter(({ kind }) => kind === "function");
  assert.deepEqual(functions.map(({ name }) => name).sort(), ["reserve", "respond"]);
});
