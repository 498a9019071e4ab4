// The tunnelling view: its requests and its scores.

import { drawGallery } from "../draw/tunnelling.js";
import { canvasIn, write } from "../ui/dom.js";
import { counted, whole } from "../ui/format.js";

/** @import { View } from "./view.js" */

/** @type {(section: HTMLElement) => View} */
export function tunnellingView(section) {
  return {
    // Slow enough to see each step.
    interval: 1000 / 12,
    resumable: false,
    async frame(ask, { settings: { shots, targets, speed, spin, wall }, restart, advance }) {
      const frame = await ask("tunnelling", { setup: { shots, targets, speed, spin, wall }, restart, advance });
      return () => {
        for (const detector of /** @type {const} */ (["overlap", "sweep"])) {
          const { stopped, through } = frame[detector];
          write(section, {
            [`${detector}Through`]: `${whole(through)} let through`,
            [`${detector}Of`]: `of ${counted(stopped + through, "shot")} in ${counted(frame.step, "step")}`,
          });
          drawGallery(canvasIn(section, detector), frame, detector);
        }
      };
    },
  };
}
