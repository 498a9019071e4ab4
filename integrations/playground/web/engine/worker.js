// Runs the wasm module off the page's thread.

import { instantiate } from "./wasm.js";

/** @import { Exchanges, ViewName } from "./protocol.js" */
/** @typedef {{ module: WebAssembly.Module, view: ViewName, request: Exchanges[ViewName]["request"] }} Message */

/** @type {ReturnType<typeof instantiate> | undefined} */
let answer;

addEventListener("message", (/** @type {MessageEvent<Message>} */ { data: { module, view, request } }) => {
  try {
    answer ??= instantiate(module);
    postMessage({ frame: answer(view, request) });
  } catch (error) {
    // After a trap its memory can't be trusted.
    answer = undefined;
    postMessage({ error: error instanceof Error ? error.message : String(error) });
  }
});
