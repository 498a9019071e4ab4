// A chart of stacked areas over time.

import { LINE, MUTED, faded } from "./palette.js";
import { cleared } from "./surface.js";

/** In seconds. */
export const CHART_SPAN = 10;

/**
 * @template {{ time: number }} Sample
 * @param {HTMLCanvasElement} canvas
 * @param {Sample[]} samples At least one, oldest first.
 * @param {{ colour: string, top(sample: Sample): number }[]} layers From the lowest up.
 */
export function drawChart(canvas, samples, layers) {
  const { context, width, height } = cleared(canvas);
  const end = Math.max(samples[samples.length - 1].time, CHART_SPAN);
  const ceiling = roundUp(Math.max(...samples.map(layers[layers.length - 1].top)));
  const x = (/** @type {Sample} */ { time }) => width * (1 + (time - end) / CHART_SPAN);
  const y = (/** @type {number} */ value) => height - ((height - 24) * value) / ceiling;

  context.fillStyle = LINE;
  for (const value of [ceiling, ceiling / 2]) context.fillRect(0, Math.round(y(value)), width, 1);

  context.lineWidth = 1.5;
  context.lineJoin = "round";
  layers.forEach(({ colour, top }, layer) => {
    const bottom = layer ? layers[layer - 1].top : () => 0;
    if (samples.every((sample) => top(sample) === bottom(sample))) return;
    context.beginPath();
    for (const sample of samples) context.lineTo(x(sample), y(top(sample)));
    context.strokeStyle = colour;
    context.stroke();
    for (const sample of samples.toReversed()) context.lineTo(x(sample), y(bottom(sample)));
    context.fillStyle = faded(colour, 0.2);
    context.fill();
  });

  context.fillStyle = MUTED;
  context.textAlign = "left";
  context.fillText(ceiling.toLocaleString("en", { maximumSignificantDigits: 2 }), 14, 14);
  context.textAlign = "right";
  context.fillText(`last ${CHART_SPAN} s`, width - 14, 14);
}

/**
 * To a round number with some room above the value.
 * @param {number} value
 */
function roundUp(value) {
  if (!(value > 0)) return 1;
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1.5, 2, 3, 5, 8, 10].find((step) => step * unit > 1.05 * value) ?? 15);
}
