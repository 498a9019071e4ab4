// Decides when to ask for a frame, and when to give up on one.

import { Abandoned } from "./engine/engine.js";

/** @import { Engine } from "./engine/engine.js" */
/** @import { Settings } from "./settings/schema.js" */
/** @import { View } from "./views/view.js" */

/**
 * @typedef {object} Status
 * @property {boolean} paused
 * @property {boolean} behind Whether something was asked for that isn't shown yet.
 * @property {boolean} slow Whether the frame under way has taken long enough to say so, and could be abandoned.
 */

/**
 * @typedef {object} Stage
 * @property {() => Settings} settings
 * @property {() => View} view
 * @property {(status: Status) => void} show
 * @property {(error: unknown) => void} fail
 */

/** In milliseconds. A frame that is no longer wanted gets this long to end, as a fresh worker starts cold. */
const PATIENCE = 200;
const SLOW = 700;
/** Animation frames jitter, and one that is a little early must not be skipped. */
const JITTER = 4;

export class Player {
  #engine;
  #stage;
  #paused;
  #stale = true;
  #restart = true;
  #stepsOwed = 0;
  #lastStep = -Infinity;
  /** @type {{ view: View, since: number, wasAskedFor: boolean, outdated: boolean } | undefined} */
  #pending;

  /**
   * @param {Engine} engine
   * @param {Stage} stage
   * @param {boolean} paused
   */
  constructor(engine, stage, paused) {
    this.#engine = engine;
    this.#stage = stage;
    this.#paused = paused;
    requestAnimationFrame(this.#tick);
  }

  togglePause() {
    this.#paused = !this.#paused;
    this.#stepsOwed = 0;
    this.#report();
  }

  step() {
    this.#paused = true;
    this.#stepsOwed++;
    this.#report();
  }

  reset() {
    this.#restart = true;
    this.#stepsOwed = 0;
    this.outdate();
  }

  /** Asks for a frame, even if it is paused. */
  refresh() {
    this.#stale = true;
    this.#report();
  }

  /** The same, where the frame under way is of no more use. */
  outdate() {
    if (this.#pending) this.#pending.outdated = true;
    this.refresh();
  }

  #tick = (/** @type {number} */ now) => {
    requestAnimationFrame(this.#tick);
    if (this.#pending) {
      const { view, since, outdated } = this.#pending;
      if (outdated && performance.now() - since > PATIENCE && (view.resumable || this.#restart)) this.#engine.abandon();
      this.#report();
      return;
    }
    const view = this.#stage.view();
    const isDue = this.#paused ? this.#stepsOwed > 0 : now - this.#lastStep >= view.interval - JITTER;
    const advance = isDue && !this.#restart;
    // The schedule keeps its phase, so that a display of any rate gets the same steps in a second.
    if (advance) this.#lastStep = Math.min(Math.max(this.#lastStep + view.interval, now - view.interval), now + JITTER);
    if (isDue || this.#stale) void this.#play(view, advance);
  };

  /**
   * @param {View} view
   * @param {boolean} advance
   */
  async #play(view, advance) {
    const orders = { settings: this.#stage.settings(), restart: this.#restart, advance };
    this.#pending = { view, since: performance.now(), wasAskedFor: this.#stale, outdated: false };
    this.#stale = this.#restart = false;
    this.#stepsOwed = Math.max(this.#stepsOwed - Number(advance), 0);
    try {
      const show = await view.frame(this.#engine.ask, orders);
      if (view === this.#stage.view()) show();
    } catch (error) {
      if (!(error instanceof Abandoned)) {
        // The worker has forgotten its scene, and going on by itself would only fail again.
        this.#paused = this.#restart = true;
        this.#stepsOwed = 0;
        this.#stage.fail(error);
      }
    }
    this.#pending = undefined;
    this.#report();
  }

  #report() {
    const pending = this.#pending;
    this.#stage.show({
      paused: this.#paused,
      behind: this.#stale || this.#stepsOwed > 0 || (!!pending && (pending.wasAskedFor || this.#paused)),
      slow: !!pending?.view.resumable && performance.now() - pending.since > SLOW,
    });
  }
}
