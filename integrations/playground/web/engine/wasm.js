// Calls the wasm module.

/** @import { Exchanges, ViewName } from "./protocol.js" */
/** @typedef {{ memory: WebAssembly.Memory, reserve(length: number): number, respond(): number }} Exports */
/** @typedef {{ array: keyof typeof ARRAYS, address: number, length: number }} Place */

const ARRAYS = { Float32Array, Uint32Array };

/**
 * Gives a function that answers requests, and throws the module's message for one that fails.
 * @param {WebAssembly.Module} module
 */
export function instantiate(module) {
  let panic = "";
  const host = {
    now: () => performance.now(),
    panicked: (/** @type {number} */ address, /** @type {number} */ length) => (panic = text(address, length)),
  };
  const { memory, reserve, respond } = /** @type {Exports} */ (new WebAssembly.Instance(module, { host }).exports);

  /** @type {(address: number, length: number) => string} */
  const text = (address, length) => new TextDecoder().decode(new Uint8Array(memory.buffer, address, length));

  /** @type {(key: string, value: Place | null) => unknown} */
  const copyArrays = (_, value) =>
    value?.array ? new ARRAYS[value.array](memory.buffer, value.address, value.length).slice() : value;

  /**
   * @template {ViewName} V
   * @param {V} view
   * @param {Exchanges[V]["request"]} request
   * @returns {Exchanges[V]["frame"]}
   */
  return (view, request) => {
    const bytes = new TextEncoder().encode(JSON.stringify({ [view]: request }));
    // The call may grow the memory, which replaces its buffer.
    const address = reserve(bytes.length);
    new Uint8Array(memory.buffer).set(bytes, address);
    let length;
    try {
      length = respond();
    } catch (trap) {
      throw new Error(panic || String(trap), { cause: trap });
    }
    const reply = JSON.parse(text(reserve(length), length), copyArrays);
    if (reply.error) throw new Error(reply.error);
    return reply;
  };
}
