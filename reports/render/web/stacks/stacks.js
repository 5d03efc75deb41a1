// A run's call stacks, and the words for a frame.

/**
 * @typedef {import("page/timeline/packed_column.js").Unpacked<TimelineData["stacks"]>} StackTable
 */

/** Stands for the frames that a very deep stack loses. @type {FrameData} */
const LEFT_OUT = { file: "", line: 0, name: "… frames left out", own: false, whole_function: false };

/** @param {FrameData} frame */
export const placeOf = ({ file, line }) => (file && line > 0 ? `${file}:${line}` : file);

/** @param {FrameData} frame */
export function shortPlaceOf(frame) {
  const place = placeOf(frame);
  return place.slice(Math.max(place.lastIndexOf("/"), place.lastIndexOf("\\")) + 1);
}

/**
 * As "main (train.py:29)".
 * @param {FrameData} frame
 */
export function captionOf(frame) {
  const place = shortPlaceOf(frame);
  return frame.name && place ? `${frame.name} (${place})` : frame.name || place || "Unknown code";
}

export const WHOLE_FUNCTIONS = "In this trace a line only identifies its function, and need not be the line that ran.";

export class Stacks {
  /**
   * @param {FrameData[]} frames
   * @param {StackTable} table
   */
  constructor(frames, table) {
    this.frames = frames;
    this.table = table;
  }

  /**
   * Outermost first; none for -1.
   * @param {number} stack
   */
  framesOf(stack) {
    const { frame, parent, cut } = this.table;
    const frames = [];
    for (let at = stack; at >= 0; at = parent[at]) {
      frames.push(this.frames[frame[at]]);
      if (cut[at]) frames.push(LEFT_OUT);
    }
    return frames.reverse();
  }

  /**
   * The user's own frame, which findings cite.
   * @param {number} stack
   * @returns {FrameData | undefined}
   */
  ownFrameOf(stack) {
    return this.frames[this.table.own_frame[stack]];
  }
}
