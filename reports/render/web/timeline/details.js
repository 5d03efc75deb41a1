// What the timeline says about the slice or the reading under the pointer.
import { counted, formatBandwidth, formatBytes, formatDuration, formatMoment, formatNumber } from "page/base/format.js";
import { captionOf } from "page/stacks/stacks.js";
import { lowerBound, stretchOf } from "page/timeline/track.js";

/**
 * @typedef {import("page/timeline/model.js").TimelineModel} TimelineModel
 * @typedef {import("page/timeline/track.js").Slice} Slice
 * @typedef {import("page/base/dom.js").Fact} Fact
 * @typedef {import("page/base/tooltip.js").Details} Details
 */

/**
 * @param {number} value
 * @param {string} unit
 */
export function formatGauge(value, unit) {
  return unit === "bytes" ? formatBytes(value) : `${formatNumber(value)} ${unit}`;
}

/**
 * @param {TimelineModel} model
 * @param {Slice} slice
 * @param {WorkData} work
 * @returns {Fact[]}
 */
function operationFacts(model, slice, work) {
  const { start, end } = stretchOf(slice);
  const row = slice.track.rows[slice.index];
  const bytes = model.tables.operations.bytes[row];
  const range = model.tables.operations.range[row];
  const launch = model.launchOf(slice);
  const delay = launch ? start - stretchOf(launch).start : 0;
  return [
    ["Size", bytes >= 0 && formatBytes(bytes)],
    ["Bandwidth", bytes > 0 && end > start && formatBandwidth((1e9 * bytes) / (end - start))],
    ["From", work.source],
    ["To", work.destination],
    ["Grid", work.grid?.join(" × ")],
    ["Block", work.block?.join(" × ")],
    ["Registers", formatNumber(work.registers)],
    ["Shared memory", formatBytes(work.shared_bytes || null)],
    ["Local memory", formatBytes(work.local_bytes || null)],
    [
      "Launch",
      launch && `${model.labelOf(launch)}, ${formatDuration(Math.abs(delay))} ${delay < 0 ? "later" : "earlier"}`,
    ],
    ["Graph", work.in_graph && "a node of one"],
    ["Range", range >= 0 && model.labelOf(model.sliceAt("ranges", range))],
  ];
}

/**
 * @param {TimelineModel} model
 * @param {Slice} slice
 * @returns {Fact[]}
 */
function callFacts(model, slice) {
  const launched = model.launchedBy(slice);
  const result = model.tables.calls.result[slice.track.rows[slice.index]];
  return [
    [
      "Launched",
      launched.length > 1 ? counted(launched.length, "operation") : launched[0] && model.labelOf(launched[0]),
    ],
    ["Result", result > 0 && `CUDA status ${result}`],
  ];
}

/**
 * @param {TimelineModel} model
 * @param {Slice} slice
 * @param {number} origin The moment that is shown as 0.
 * @returns {Details}
 */
export function describeSlice(model, slice, origin) {
  const { start, end } = stretchOf(slice);
  const { lane } = slice.track;
  const work = model.workOf(slice);
  const own = model.stacks.ownFrameOf(model.stackOf(slice));
  return {
    title: work?.name ?? model.labelOf(slice),
    facts: [
      ["Duration", formatDuration(end - start)],
      ["Start", formatMoment(start - origin)],
      ["On", `${lane.name}, ${lane.group.name}`],
      ["Your code", own && captionOf(own)],
      ...(work ? operationFacts(model, slice, work) : lane.table === "calls" ? callFacts(model, slice) : []),
    ],
  };
}

/**
 * @param {import("page/timeline/model.js").Gauge} gauge
 * @param {number} moment
 * @returns {Details | null}
 */
export function describeGauge({ name, unit, time, value }, moment) {
  const latest = lowerBound(time, moment) - 1;
  return latest < 0 ? null : { title: name, facts: [["Here", formatGauge(value[latest], unit)]] };
}
