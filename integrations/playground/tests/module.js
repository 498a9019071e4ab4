// The page's wasm module, called straight from Node.

import { readFileSync } from "node:fs";
import { instantiate } from "../web/engine/wasm.js";

export const module = new WebAssembly.Module(readFileSync(new URL("../web/playground.wasm", import.meta.url)));

export const fresh = () => instantiate(module);

/** Splits a flat array into records. */
export const records = (array, width) =>
  Array.from({ length: array.length / width }, (_, k) => [...array.subarray(k * width, (k + 1) * width)]);
