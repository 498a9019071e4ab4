// Two ways to paint discs and outlines. A canvas is sharper, but takes too long over tens of thousands of them.

import { STAGE, channels } from "./palette.js";
import { circlePath } from "./surface.js";

/** @import { Surface } from "./surface.js" */

/**
 * @typedef {object} Painter
 * @property {(colour: string) => void} use
 * @property {(x: number, y: number, radius: number) => void} disc
 * @property {(left: number, top: number, right: number, bottom: number) => void} outline
 * @property {() => void} finish Call it before drawing on the surface in any other way.
 */

const MOST_ON_CANVAS = 4000;

/** @type {WeakMap<CanvasRenderingContext2D, ImageData>} */
const images = new WeakMap();

/**
 * For a surface that has just been cleared.
 * @param {Surface} surface
 * @param {number} discs About how many will be in sight.
 * @returns {Painter}
 */
export function painterFor(surface, discs) {
  return discs > MOST_ON_CANVAS ? new PixelPainter(surface) : canvasPainter(surface);
}

/** @type {(surface: Surface) => Painter} */
function canvasPainter({ context }) {
  return {
    use(colour) {
      context.fillStyle = context.strokeStyle = colour;
    },
    disc(x, y, radius) {
      circlePath(context, x, y, radius);
      context.fill();
    },
    outline: (left, top, right, bottom) => context.strokeRect(left, top, right - left, bottom - top),
    finish() {},
  };
}

/** @implements {Painter} */
class PixelPainter {
  #context;
  #density;
  #image;
  #pixels;
  #width;
  #height;
  /** Two channels are blended in one multiplication. Like wasm, this takes the machine to be little-endian. */
  #redAndBlue = 0;
  #green = 0;
  #alpha = 0;

  /** @param {Surface} surface */
  constructor({ context, density }) {
    const { width, height } = context.canvas;
    const kept = images.get(context);
    this.#image = kept?.width === width && kept.height === height ? kept : new ImageData(width, height);
    images.set(context, this.#image);
    this.#context = context;
    this.#density = density;
    this.#width = width;
    this.#height = height;
    const [background] = new Int32Array(Uint8Array.from(channels(STAGE)).buffer);
    this.#pixels = new Int32Array(this.#image.data.buffer).fill(background);
  }

  /** @param {string} colour */
  use(colour) {
    const [red, green, blue, alpha] = channels(colour);
    this.#redAndBlue = (blue << 16) | red;
    this.#green = green << 8;
    this.#alpha = alpha;
  }

  /** @type {Painter["disc"]} */
  disc(x, y, radius) {
    x = x * this.#density - 0.5;
    y = y * this.#density - 0.5;
    const reach = radius * this.#density + 0.5;
    const [left, right] = [Math.max(Math.ceil(x - reach), 0), Math.min(x + reach, this.#width - 1)];
    const bottom = Math.min(y + reach, this.#height - 1);
    for (let row = Math.max(Math.ceil(y - reach), 0); row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const cover = reach - Math.sqrt((column - x) * (column - x) + (row - y) * (row - y));
        if (cover > 0) this.#blend(row * this.#width + column, (Math.min(cover, 1) * this.#alpha) | 0);
      }
    }
  }

  /** @type {Painter["outline"]} */
  outline(left, top, right, bottom) {
    const [density, width, height] = [this.#density, this.#width, this.#height];
    left = Math.floor(left * density);
    top = Math.floor(top * density);
    right = Math.floor(right * density);
    bottom = Math.floor(bottom * density);
    for (let column = Math.max(left, 0); column < Math.min(right, width); column++) {
      if (top >= 0 && top < height) this.#blend(top * width + column, this.#alpha);
      if (bottom >= 0 && bottom < height) this.#blend(bottom * width + column, this.#alpha);
    }
    for (let row = Math.max(top, 0); row < Math.min(bottom, height); row++) {
      if (left >= 0 && left < width) this.#blend(row * width + left, this.#alpha);
      if (right >= 0 && right < width) this.#blend(row * width + right, this.#alpha);
    }
  }

  finish() {
    this.#context.putImageData(this.#image, 0, 0);
  }

  /**
   * @param {number} at
   * @param {number} share In 256ths.
   */
  #blend(at, share) {
    const old = this.#pixels[at];
    const redAndBlue = (Math.imul(old & 0xff00ff, 256 - share) + Math.imul(this.#redAndBlue, share)) >>> 8;
    const green = ((old & 0xff00) * (256 - share) + this.#green * share) >>> 8;
    this.#pixels[at] = 0xff000000 | (redAndBlue & 0xff00ff) | (green & 0xff00);
  }
}
