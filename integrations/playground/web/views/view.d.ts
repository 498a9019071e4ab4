import type { Ask } from "../engine/protocol.js";
import type { Settings } from "../settings/schema.js";

/** What a view may ask of the page. */
export interface Host {
  settings(): Settings;
  change(changes: Partial<Settings>): void;
  /** Asks for a frame, even if the page is paused. */
  refresh(): void;
}

export interface Orders {
  settings: Settings;
  restart: boolean;
  advance: boolean;
}

export interface View {
  /** The least milliseconds from one step to the next. */
  interval: number;
  /** Whether a fresh worker can go on from where the last was. */
  resumable: boolean;
  /** Has a frame computed, and gives a function that shows it. */
  frame(ask: Ask, orders: Orders): Promise<() => void>;
}
