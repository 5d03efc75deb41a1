// The boxes of the flame graph: a tree of GPU time, and where its boxes go.
import { formatNumber } from "page/base/format.js";
import { captionOf } from "page/stacks/stacks.js";

/**
 * @typedef {{box: Box, left: number, width: number, depth: number, parent: Placed | null}} Placed
 *   In shares of the graph's width.
 */

/** Narrower boxes are gathered into one, which opens when it is zoomed to. */
const LEAST_WIDTH = 0.004;
/** The levels that would exceed it show only after a zoom. */
const MOST_BOXES = 10_000;

export class Box {
  count = 0;
  ns = 0;
  /** It stands for its children, which are too narrow. */
  gathers = false;
  /** @type {Map<FrameData | WorkData | string, Box>} */
  children = new Map();

  /**
   * @param {FrameData | WorkData | string} subject
   * @param {Box | null} parent
   */
  constructor(subject, parent) {
    this.parent = parent;
    this.frame = typeof subject !== "string" && "file" in subject ? subject : null;
    this.work = typeof subject !== "string" && "tone" in subject ? subject : null;
    this.caption = this.frame ? captionOf(this.frame) : (this.work?.label ?? `${subject}`);
  }

  /**
   * @param {FrameData | WorkData | string} subject
   * @returns {Box}
   */
  child(subject) {
    const child = this.children.get(subject) ?? new Box(subject, this);
    this.children.set(subject, child);
    return child;
  }

  /** From the root to this one. */
  path() {
    const path = [];
    for (let box = /** @type {Box | null} */ (this); box; box = box.parent) path.push(box);
    return path.reverse();
  }
}

/**
 * A stack without a frame of the user's keeps its libraries' frames, since nothing else would tell it from others.
 * @param {import("page/timeline/model.js").TimelineModel} model
 * @param {FlameRow[]} rows
 * @param {boolean} withLibraries
 */
export function flameTree(model, rows, withLibraries) {
  const root = new Box("All GPU work", null);
  for (const [stack, work, count, ns] of rows) {
    const frames = model.stacks.framesOf(stack);
    const own = frames.filter((frame) => frame.own);
    const shown = stack < 0 ? ["No stack"] : withLibraries || own.length === 0 ? frames : own;
    let leaf = root;
    for (const subject of [...shown, model.works[work]]) leaf = leaf.child(subject);
    for (const box of leaf.path()) {
      box.count += count;
      box.ns += ns;
    }
  }
  return root;
}

/**
 * The widest first. Of the top box some show even if all are narrow, or a zoom would lead nowhere.
 * @param {Box} box
 * @param {Box} top
 */
function shownChildren(box, top) {
  const children = [...box.children].sort(([, a], [, b]) => b.ns - a.ns);
  const wide =
    children.filter(([, { ns }]) => ns >= top.ns * LEAST_WIDTH).length || (box === top ? 1 / LEAST_WIDTH : 0);
  if (children.length < wide + 2) return children.map(([, child]) => child);
  const narrow = new Box(`${formatNumber(children.length - wide)} narrow boxes`, box);
  for (const [subject, child] of children.splice(wide)) {
    narrow.children.set(subject, child);
    narrow.count += child.count;
    narrow.ns += child.ns;
  }
  narrow.gathers = true;
  return [...children.map(([, child]) => child), narrow];
}

/**
 * Level by level, and in each from left to right. `top` and the boxes above it take the whole width.
 * @param {Box} top
 */
export function placeBoxes(top) {
  /** @type {Placed[]} */
  const placed = [];
  for (const [depth, box] of top.path().entries()) {
    placed.push({ box, left: 0, width: 1, depth, parent: placed.at(-1) ?? null });
  }
  for (let i = placed.length - 1; i < placed.length && top.ns > 0; i++) {
    const parent = placed[i];
    if (placed.length > MOST_BOXES && parent.depth > placed[i - 1].depth) break;
    if (parent.box !== top && (parent.box.gathers || parent.width < LEAST_WIDTH)) continue;
    let { left } = parent;
    for (const box of shownChildren(parent.box, top)) {
      placed.push({ box, left, width: box.ns / top.ns, depth: parent.depth + 1, parent });
      left += box.ns / top.ns;
    }
  }
  return placed;
}
