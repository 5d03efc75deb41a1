// A run's timeline, unpacked and dealt out to its tracks.
import { Stacks } from "page/stacks/stacks.js";
import { unpackNumbers, unpackTable } from "page/timeline/packed_column.js";
import { toneNamed } from "page/timeline/tones.js";
import { lowerBound, Track } from "page/timeline/track.js";

/**
 * @typedef {import("page/timeline/track.js").Slice} Slice
 * @typedef {{name: string, table: TableName, group: Group, tracks: Track[], open: boolean}} Lane
 * @typedef {{name: string, unit: string, time: Float64Array, value: Float64Array, peak: number}} Gauge
 * @typedef {{name: string, isDevice: boolean, untraced: number[][], lanes: Lane[], gauges: Gauge[], open: boolean}} Group
 * @typedef {{[Name in TableName]: import("page/timeline/packed_column.js").Unpacked<TimelineData[Name]>}} Tables
 */

/** @type {TableName[]} */
const TABLE_NAMES = ["operations", "calls", "ranges", "host_samples", "overheads"];

/**
 * @param {GaugeData} data
 * @returns {Promise<Gauge>}
 */
async function loadGauge({ name, unit, time_ns, value: packed }) {
  const [time, value] = await Promise.all([unpackNumbers(time_ns), unpackNumbers(packed)]);
  return { name, unit, time, value, peak: value.reduce((a, b) => Math.max(a, b), 0) };
}

/**
 * @param {Tables[TableName]} table
 * @param {Track[]} tracks
 */
function dealRows({ start_ns, duration_ns, track: trackOf }, tracks) {
  const filled = new Int32Array(tracks.length);
  for (let row = 0; row < trackOf.length; row++) {
    const track = tracks[trackOf[row]];
    const index = filled[track.number]++;
    track.rows[index] = row;
    track.start[index] = start_ns[row];
    track.end[index] = start_ns[row] + duration_ns[row];
  }
}

/**
 * @param {Track[]} tracks
 * @returns {Stretch}
 */
function extentOf(tracks) {
  return {
    start: tracks.reduce((least, { start }) => Math.min(least, start[0]), Infinity),
    end: tracks.reduce((most, { end }) => Math.max(most, end[end.length - 1]), -Infinity),
  };
}

export class TimelineModel {
  /** @param {TimelineData} data */
  static async load(data) {
    const [operations, calls, ranges, host_samples, overheads, stacks, gauges] = await Promise.all([
      unpackTable(data.operations),
      unpackTable(data.calls),
      unpackTable(data.ranges),
      unpackTable(data.host_samples),
      unpackTable(data.overheads),
      unpackTable(data.stacks),
      Promise.all(data.groups.map((group) => Promise.all(group.gauges.map(loadGauge)))),
    ]);
    const tables = { operations, calls, ranges, host_samples, overheads };
    return new TimelineModel(data, tables, new Stacks(data.frames, stacks), gauges);
  }

  /**
   * @param {TimelineData} data
   * @param {Tables} tables
   * @param {Stacks} stacks
   * @param {Gauge[][]} gauges Of each group.
   */
  constructor(data, tables, stacks, gauges) {
    this.names = data.names;
    this.works = data.works;
    this.tables = tables;
    this.stacks = stacks;
    /** @type {Track[]} */
    this.tracks = [];
    /** @type {Group[]} */
    this.groups = [];
    this.#makeTracks(data, gauges);
    for (const name of TABLE_NAMES) dealRows(tables[name], this.tracks);

    const [call, wait, overhead, range, sample] = ["call", "wait", "overhead", "range", "sample"].map(toneNamed);
    const workTones = data.works.map((work) => toneNamed(work.tone));
    const callTones = new Uint8Array(data.names.length).fill(call);
    for (const name of data.waiting_names) callTones[name] = wait;
    const NOT_READY = 600; // The answer to a query, not a failure.
    const { work } = tables.operations;
    const { name, result } = tables.calls;
    /** @type {Record<TableName, (row: number) => number>} */
    this.toneOf = {
      operations: (row) => workTones[work[row]],
      calls: (row) => (result[row] > 0 && result[row] !== NOT_READY ? overhead : callTones[name[row]]),
      ranges: () => range,
      host_samples: () => sample,
      overheads: () => overhead,
    };
    for (const track of this.tracks) track.paint(this.toneOf[track.lane.table]);

    this.extent = extentOf(this.tracks);
    const onGpu = this.tracks.filter((track) => track.lane.group.isDevice);
    this.gpuExtent = onGpu.length > 0 ? extentOf(onGpu) : this.extent;
  }

  /**
   * @param {TableName} table
   * @param {number} row
   * @returns {Slice}
   */
  sliceAt(table, row) {
    const track = this.tracks[this.tables[table].track[row]];
    return { track, index: lowerBound(track.rows, row) };
  }

  /** @param {Slice} slice */
  workOf({ track, index }) {
    return track.lane.table === "operations" ? this.works[this.tables.operations.work[track.rows[index]]] : null;
  }

  /** @param {Slice} slice */
  labelOf(slice) {
    const { lane, rows } = slice.track;
    if (lane.table === "operations") return this.workOf(slice)?.label ?? "";
    return this.names[this.tables[lane.table].name[rows[slice.index]]] ?? "";
  }

  /**
   * -1 if it has none.
   * @param {Slice} slice
   */
  stackOf({ track, index }) {
    const table = this.tables[track.lane.table];
    return "stack" in table ? table.stack[track.rows[index]] : -1;
  }

  /**
   * The call that launched an operation.
   * @param {Slice} slice
   */
  launchOf({ track, index }) {
    const call = track.lane.table === "operations" ? this.tables.operations.call[track.rows[index]] : -1;
    return call < 0 ? null : this.sliceAt("calls", call);
  }

  /**
   * The operations that a call launched.
   * @param {Slice} slice
   */
  launchedBy({ track, index }) {
    if (track.lane.table !== "calls") return [];
    const [calls, call] = [this.tables.operations.call, track.rows[index]];
    const launched = [];
    for (let row = calls.indexOf(call); row >= 0; row = calls.indexOf(call, row + 1)) {
      launched.push(this.sliceAt("operations", row));
    }
    return launched;
  }

  /**
   * @param {TimelineData} data
   * @param {Gauge[][]} gauges
   */
  #makeTracks(data, gauges) {
    const sizes = new Int32Array(data.groups.flatMap((group) => group.lanes).reduce((n, lane) => n + lane.tracks, 0));
    for (const name of TABLE_NAMES) {
      const trackOf = this.tables[name].track;
      for (let row = 0; row < trackOf.length; row++) sizes[trackOf[row]]++;
    }
    for (const [i, { name, is_device, untraced, lanes }] of data.groups.entries()) {
      /** @type {Group} */
      const group = { name, isDevice: is_device, untraced, lanes: [], gauges: gauges[i], open: true };
      this.groups.push(group);
      for (const { name, table, tracks: count } of lanes) {
        /** @type {Lane} */
        const lane = { name, table, group, tracks: [], open: table === "operations" };
        group.lanes.push(lane);
        while (lane.tracks.length < count) {
          const track = new Track(lane, this.tracks.length, sizes[this.tracks.length]);
          lane.tracks.push(track);
          this.tracks.push(track);
        }
      }
    }
  }
}
