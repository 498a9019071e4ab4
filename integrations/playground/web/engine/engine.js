// The page's side of the worker. One frame is under way at a time.

/** @import { Ask } from "./protocol.js" */

/** What a frame fails with if it is abandoned. */
export class Abandoned extends Error {}

export class Engine {
  #module;
  /** @type {Worker | undefined} */
  #worker;
  /** @type {((error: Error) => void) | undefined} */
  #reject;

  static async load() {
    const response = await fetch(new URL("../playground.wasm", import.meta.url));
    if (!response.ok) throw new Error("playground.wasm is missing. Build it with integrations/playground/build.");
    const module = await WebAssembly.compile(await response.arrayBuffer()).catch((cause) => {
      throw new Error("This browser can't run playground.wasm, which needs WebAssembly with SIMD.", { cause });
    });
    return new Engine(module);
  }

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.#module = module;
  }

  /** @type {Ask} */
  ask = (view, request) =>
    new Promise((resolve, reject) => {
      const worker = (this.#worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
      this.#reject = reject;
      worker.onmessage = ({ data }) => (data.frame ? resolve(data.frame) : reject(new Error(data.error)));
      worker.onerror = () => {
        reject(new Error("The page's worker did not start."));
        this.abandon();
      };
      worker.postMessage({ module: this.#module, view, request });
    });

  /** Wasm can't be interrupted, so this ends the worker, with all that it knew. The next frame starts another. */
  abandon() {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#reject?.(new Abandoned());
  }
}
