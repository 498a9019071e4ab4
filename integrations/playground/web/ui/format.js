// Numbers as text.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const ROUGH = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

export const whole = WHOLE.format;

/** @type {(count: number, noun: string) => string} */
export function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return `${ROUGH.format(100 * share)}%`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  // A browser's clock can miss a single short build altogether.
  if (milliseconds === 0) return "too brief";
  if (milliseconds < 0.995) return `${ROUGH.format(1000 * milliseconds)} µs`;
  return milliseconds < 995 ? `${ROUGH.format(milliseconds)} ms` : `${ROUGH.format(milliseconds / 1000)} s`;
}
