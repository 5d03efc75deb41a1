// Opens the timeline of a run, or those of two runs, and lets links lead there.
import { note } from "page/base/dom.js";
import { followers } from "page/base/links.js";
import { TimelineModel } from "page/timeline/model.js";
import { Places } from "page/timeline/places.js";
import { Timeline } from "page/timeline/timeline.js";
import { stretchOf } from "page/timeline/track.js";
import { Viewport } from "page/timeline/viewport.js";

const SIDES = ["Base", "New"];

/** The timeline of a page that shows one run, once it is open. @type {{model?: TimelineModel}} */
export const opened = {};

/** On one scale. Each has its own 0, so that what is compared starts at the same place. */
class PairedTimelines {
  viewport = new Viewport();

  /** @param {(TimelineModel | null)[]} models */
  constructor(models) {
    this.sides = models.map(
      (model, i) => model && new Places(new Timeline(model, this.viewport, { title: SIDES[i], maxHeight: 300 })),
    );
    this.#align(models.map((model) => model?.gpuExtent ?? null));
  }

  /**
   * What a click on a name is to do; nothing if neither timeline holds it.
   * @param {"operations" | "ranges"} table
   * @param {string[]} names In the base and the new run.
   */
  jumpTo(table, names) {
    if (!this.sides.some((side, i) => side?.known[table].has(names[i]))) return null;
    return () => {
      const slices = this.sides.map((side, i) => side?.mark(table, names[i]));
      this.#align(
        slices.map((slice) => (slice ? stretchOf(slice) : null)),
        table === "ranges" ? 0.8 : 0.3,
      );
      for (const [i, slice] of slices.entries()) {
        this.sides[i]?.timeline.select(slice ?? null);
        this.sides[i]?.timeline.scrollToSelection();
      }
      this.sides.find(Boolean)?.timeline.enter();
    };
  }

  /**
   * @param {(Stretch | null)[]} stretches Each side's is to start at 0, and the longer to fit.
   * @param {number} [share] Of the width.
   */
  #align(stretches, share) {
    const timelines = this.sides.flatMap((side, i) => {
      if (!side) return [];
      side.timeline.origin = (stretches[i] ?? side.timeline.model.gpuExtent).start;
      return [side.timeline];
    });
    this.viewport.extent = {
      start: Math.min(...timelines.map(({ model, origin }) => model.extent.start - origin)),
      end: Math.max(...timelines.map(({ model, origin }) => model.extent.end - origin)),
    };
    const longest = Math.max(...stretches.map((stretch) => (stretch ? stretch.end - stretch.start : 0)));
    this.viewport.show({ start: 0, end: longest }, share);
  }
}

/** @param {TimelinesChart} chart */
export async function openTimelines({ runs, first_view }) {
  const models = await Promise.all(runs.map((run) => run && TimelineModel.load(run)));
  const tables = /** @type {const} */ (["operations", "ranges"]);
  const [model] = models;
  if (models.length > 1 || !model) {
    const pair = new PairedTimelines(models);
    for (const table of tables) followers[table] = ({ name = "", base = name }) => pair.jumpTo(table, [base, name]);
    return pair.sides.map((side, i) => side?.timeline.node ?? note(`${SIDES[i]}: the report holds no timeline.`));
  }
  opened.model = model;
  const timeline = new Timeline(model, new Viewport());
  timeline.viewport.extent = model.extent;
  timeline.show(first_view ?? model.gpuExtent);
  const places = new Places(timeline);
  for (const table of tables) followers[table] = ({ name = "" }) => places.jumpTo(table, name);
  followers.stretch = ({ stretch = "" }) => {
    const [start, end] = stretch.split(" ").map(Number);
    return () => places.jumpToStretch({ start, end });
  };
  return [timeline.node];
}
