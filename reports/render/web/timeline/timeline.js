// The timeline as a part of the page: what is in view and selected, and the ways to move there.
import { button, element, factList, fill, legend, note } from "page/base/dom.js";
import { formatDuration, formatMoment } from "page/base/format.js";
import { stackList } from "page/stacks/stack_list.js";
import { describeSlice } from "page/timeline/details.js";
import { followKeys } from "page/timeline/keys.js";
import { Layout, RULER_HEIGHT } from "page/timeline/layout.js";
import { Painter } from "page/timeline/painter.js";
import { readPalette } from "page/timeline/palette.js";
import { followPointer } from "page/timeline/pointer.js";
import { Search } from "page/timeline/search.js";
import { TONES } from "page/timeline/tones.js";
import { Toolbar } from "page/timeline/toolbar.js";
import { stretchTotals } from "page/timeline/totals.js";
import { stretchOf } from "page/timeline/track.js";

/** @typedef {import("page/timeline/track.js").Slice} Slice */

const HINT = "Click a slice for its details. Drag on the ruler for the totals of a stretch. Ctrl + wheel zooms.";

export class Timeline {
  /** The moment of the run that is the viewport's 0. All other times here are the run's. */
  origin = 0;
  /** @type {Slice | null} */
  hovered = null;
  /** @type {Slice | null} */
  selected = null;
  /** @type {Stretch | null} */
  stretch = null;
  canvas = element("canvas", {
    tabindex: "0",
    role: "application",
    "aria-label": "Timeline. Arrows select a slice, W and S zoom, A and D pan, slash searches.",
  });
  #inspector = element("div", { class: "inspector", "aria-live": "polite" }, note(HINT));
  #drawPending = false;

  /**
   * @param {import("page/timeline/model.js").TimelineModel} model
   * @param {import("page/timeline/viewport.js").Viewport} viewport
   * @param {{title?: string, maxHeight?: number}} options
   */
  constructor(model, viewport, { title = "", maxHeight = 540 } = {}) {
    this.model = model;
    this.viewport = viewport;
    this.search = new Search(model);
    const fit = () => {
      // Where lanes come and go with the view, the page below must not jump.
      const height = this.layout.crowdedLanes.length > 0 ? maxHeight : Math.min(this.layout.height, maxHeight);
      this.canvas.style.height = `${height}px`;
      this.redraw();
    };
    this.layout = new Layout(model.groups, maxHeight, fit);
    this.painter = new Painter(this);
    this.toolbar = new Toolbar(this, title);
    const attributes = { class: "scroller", style: `max-height: ${maxHeight}px`, tabindex: "-1" };
    this.scroller = element("div", attributes, this.layout.labels, element("div", {}, this.canvas));
    const tones = legend(TONES.filter((_, tone) => model.tracks.some((track) => track.tone.includes(tone))));
    this.node = element("div", { class: "timeline" }, this.toolbar.node, this.scroller, tones, this.#inspector);

    followPointer(this);
    followKeys(this);
    viewport.addEventListener("change", () => {
      this.layout.follow(this.view);
      this.redraw();
    });
    this.scroller.addEventListener("scroll", () => this.redraw(), { passive: true });
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    document.addEventListener("themechange", () => {
      this.painter.palette = readPalette();
      this.redraw();
    });
    fit();
  }

  /** @returns {Stretch} */
  get view() {
    return { start: this.viewport.start + this.origin, end: this.viewport.end + this.origin };
  }

  redraw() {
    if (this.#drawPending) return;
    this.#drawPending = true;
    requestAnimationFrame(() => {
      this.#drawPending = false;
      this.painter.draw();
    });
  }

  /**
   * @param {Stretch} stretch
   * @param {number} [share] Of the width.
   */
  show({ start, end }, share) {
    this.viewport.show({ start: start - this.origin, end: end - this.origin }, share);
  }

  /** @param {Slice | null} slice */
  hover(slice) {
    if (slice?.track === this.hovered?.track && slice?.index === this.hovered?.index) return;
    this.hovered = slice;
    this.redraw();
  }

  /**
   * A slice, a stretch, or nothing.
   * @param {Slice | null} slice
   * @param {Stretch | null} stretch
   */
  select(slice, stretch = null) {
    this.selected = slice;
    this.stretch = stretch;
    fill(this.#inspector, slice ? this.#inspectSlice(slice) : stretch ? this.#inspectStretch(stretch) : [note(HINT)]);
    this.redraw();
  }

  /**
   * Selects a slice and brings it into view.
   * @param {Slice} slice
   * @param {boolean} mayZoom Where it is too narrow or too wide to read.
   */
  reveal(slice, mayZoom = true) {
    this.select(slice);
    const { start, end } = stretchOf(slice);
    const { span } = this.viewport;
    const share = (end - start) / span;
    if (mayZoom && end > start && (share < 0.02 || share > 1)) this.show({ start, end }, share > 1 ? 0.8 : 0.12);
    else if (end < this.view.start || start > this.view.end || (mayZoom && end > this.view.end)) {
      const middle = start + Math.min(end - start, span / 2) / 2;
      this.show({ start: middle - span / 2, end: middle + span / 2 }, 1);
    }
    this.scrollTo(slice.track);
  }

  /** @param {import("page/timeline/track.js").Track} track */
  scrollTo(track) {
    this.layout.unfold(track);
    const { top, height } = this.layout.rowOf(track);
    const { scrollTop, clientHeight } = this.scroller;
    if (top < scrollTop + RULER_HEIGHT || top + height > scrollTop + clientHeight) {
      this.scroller.scrollTop = top - 0.6 * clientHeight;
    }
  }

  /** After a jump. A process's heading goes to the top, to leave room for the GPU below it. */
  scrollToSelection() {
    if (!this.selected) return;
    const { track } = this.selected;
    this.layout.unfold(track);
    const { group } = track.lane;
    if (!group.isDevice) this.scroller.scrollTop = this.layout.headingOf(group).top - RULER_HEIGHT;
    this.scrollTo(track);
  }

  zoomToSelection() {
    const stretch = this.selected ? stretchOf(this.selected) : this.stretch;
    if (stretch) this.show(stretch, 0.8);
  }

  /** Selects the other end of the selected slice's launch, with both ends in view. */
  followLaunch() {
    const other = this.selected && this.#otherEnd(this.selected);
    if (!this.selected || !other) return;
    const [a, b] = [stretchOf(this.selected), stretchOf(other)];
    this.show({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) }, 0.7);
    this.reveal(other, false);
    this.canvas.focus({ preventScroll: true });
  }

  /** Scrolls the page here and takes the keyboard. */
  enter() {
    this.node.scrollIntoView({ block: "start" });
    this.canvas.focus({ preventScroll: true });
  }

  /** @param {Slice} slice */
  #otherEnd(slice) {
    return this.model.launchOf(slice) ?? this.model.launchedBy(slice).at(0);
  }

  /**
   * @param {string} title
   * @param {import("page/base/dom.js").Child[]} actions
   */
  #inspectorHead(title, ...actions) {
    const zoom = button("Zoom to it", () => this.zoomToSelection());
    return element("header", {}, element("strong", {}, title), zoom, ...actions);
  }

  /** @param {Slice} slice */
  #inspectSlice(slice) {
    const { title, facts } = describeSlice(this.model, slice, this.origin);
    const label = slice.track.lane.table === "calls" ? "Go to its work" : "Go to its launch";
    const follow = this.#otherEnd(slice) && button(label, () => this.followLaunch());
    const totals = button("Totals", () => this.select(null, stretchOf(slice)));
    const stack = stackList(this.model.stacks, this.model.stackOf(slice));
    return [this.#inspectorHead(title, follow, totals), factList(facts), stack];
  }

  /** @param {Stretch} stretch */
  #inspectStretch(stretch) {
    const length = stretch.end - stretch.start;
    const from = formatMoment(stretch.start - this.origin, Math.max(length / 100, 1));
    return [this.#inspectorHead(`${formatDuration(length)} from ${from}`), stretchTotals(this.model, stretch)];
  }
}
