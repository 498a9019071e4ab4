// The time of each structure that has been tried, as bars.

import { STRUCTURES } from "../settings/schema.js";
import { make } from "./dom.js";
import { duration } from "./format.js";

export class Ranking {
  /** @type {Map<string, number>} */
  #times = new Map();
  #scene = "";
  #rows;

  /** @param {Element} home */
  constructor(home) {
    this.#rows = Object.entries(STRUCTURES).map(([structure, label]) => {
      const [bar, time] = [make("i", {}), make("span", {})];
      return { structure, bar, time, row: home.appendChild(make("p", {}, make("span", {}, label), bar, time)) };
    });
  }

  /**
   * @param {string} scene Times from any other are forgotten.
   * @param {string} current
   * @param {number} milliseconds
   */
  record(scene, current, milliseconds) {
    if (scene !== this.#scene) this.#times.clear();
    this.#scene = scene;
    this.#times.set(current, milliseconds);
    const slowest = Math.max(...this.#times.values());
    for (const { structure, row, bar, time } of this.#rows) {
      const taken = this.#times.get(structure);
      row.classList.toggle("current", structure === current);
      bar.style.width = taken ? `max(2px, ${(100 * taken) / slowest}%)` : "0";
      time.textContent = taken === undefined ? "not tried" : duration(taken);
    }
  }
}
