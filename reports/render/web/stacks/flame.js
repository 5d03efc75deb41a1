// The flame graph: the GPU time that each stack launched.
import { button, element, fill, legend, note } from "page/base/dom.js";
import { elide, formatDuration, formatNumber, formatPercent } from "page/base/format.js";
import { actionOf } from "page/base/links.js";
import { themeValue } from "page/base/theme.js";
import { hideTooltip, withTooltip } from "page/base/tooltip.js";
import { flameTree, placeBoxes } from "page/stacks/flame_tree.js";
import { placeOf, WHOLE_FUNCTIONS } from "page/stacks/stacks.js";
import { textColourOn } from "page/timeline/palette.js";
import { TONES } from "page/timeline/tones.js";

/**
 * @typedef {import("page/stacks/flame_tree.js").Box} Box
 * @typedef {import("page/stacks/flame_tree.js").Placed} Placed
 */

const LEVEL_HEIGHT = 20;
/** A narrower box has no room for a letter. */
const LEAST_CAPTIONED = 0.02;
const HINT =
  "A box is as wide as the GPU time of the work launched from it, with callers above and the work below. " +
  "Click or Enter zooms, the arrows move, and Esc shows everything.";

/** @param {Box} box */
const toneOf = ({ work, frame }) => work?.tone ?? (frame ? (frame.own ? "own" : "range") : "band");

export class FlameGraph {
  #boxes = element("div", { role: "group", "aria-label": "Flame graph" });
  #toolbar = element("div", { class: "toolbar" });
  /** @type {Map<Placed, HTMLElement>} */
  #nodes = new Map();
  #withLibraries = false;

  /**
   * @param {FlameChart} chart
   * @param {import("page/timeline/model.js").TimelineModel} model
   */
  constructor({ whole, steady }, model) {
    this.model = model;
    this.rows = steady ?? whole;
    this.root = flameTree(model, this.rows, false);
    this.top = this.root;
    /** @type {(label: string, rows: FlameRow[]) => HTMLElement} */
    const scope = (label, rows) =>
      this.#choice(
        label,
        () => this.rows === rows,
        () => {
          this.rows = rows;
        },
      );
    const libraries = this.#choice(
      "Library frames",
      () => this.#withLibraries,
      () => {
        this.#withLibraries = !this.#withLibraries;
      },
    );
    const folds = whole.some(([stack]) => new Set(model.stacks.framesOf(stack).map((frame) => frame.own)).size > 1);
    this.actions = element("span", { class: "actions" });
    const scopes = steady ? [scope("Steady state", steady), scope("Whole run", whole)] : [];
    fill(this.#toolbar, [...scopes, folds && libraries, this.actions]);

    const used = new Set(whole.map(([, work]) => model.works[work].tone));
    const tones = legend([
      ["own", "Your code"],
      ["range", "Library"],
      ...TONES.filter(([tone]) => used.has(tone)),
      ["band", "Other"],
    ]);
    const caveat = model.stacks.frames.some((frame) => frame.whole_function) ? ` ${WHOLE_FUNCTIONS}` : "";
    const scroller = element("div", { class: "boxes" }, this.#boxes);
    this.node = element("div", { class: "flame" }, this.#toolbar, scroller, tones, note(HINT + caveat));
    document.addEventListener("themechange", () => this.#draw());
    this.#draw();
  }

  /**
   * A button that changes the tree.
   * @param {string} label
   * @param {() => boolean} isChosen
   * @param {() => void} choose
   */
  #choice(label, isChosen, choose) {
    const node = button(label, () => {
      choose();
      this.root = flameTree(this.model, this.rows, this.#withLibraries);
      this.top = this.root;
      this.#draw();
    });
    const show = () => node.setAttribute("aria-pressed", `${isChosen()}`);
    this.#toolbar.addEventListener("click", show);
    show();
    return node;
  }

  /** @param {Box} box */
  #zoom(box) {
    hideTooltip();
    this.top = box;
    this.#draw()?.focus();
  }

  /** Returns the top box's element. */
  #draw() {
    const placed = placeBoxes(this.top);
    const colours = new Map(
      [...new Set(placed.map(({ box }) => toneOf(box)))].map((tone) => [tone, textColourOn(themeValue(tone))]),
    );
    this.#nodes = new Map(placed.map((each) => [each, this.#boxNode(each, colours.get(toneOf(each.box)))]));
    this.#boxes.style.height = `${(placed[placed.length - 1].depth + 1) * LEVEL_HEIGHT}px`;
    fill(this.#boxes, [...this.#nodes.values()]);
    const { work } = this.top;
    const jump = work && actionOf({ link: "operations", name: work.name });
    fill(this.actions, [
      jump && button("Find on the timeline", jump),
      this.top !== this.root && button("Zoom out", () => this.#zoom(this.root)),
    ]);
    return [...this.#nodes].find(([{ box }]) => box === this.top)?.[1];
  }

  /**
   * @param {Placed} placed
   * @param {string} [colour]
   */
  #boxNode(placed, colour) {
    const { box, left, width, depth } = placed;
    const label = `${elide(box.caption, 300)}: ${formatDuration(box.ns)}`;
    const node = button(width >= LEAST_CAPTIONED && element("span", {}, label), () => this.#zoom(box), {
      "aria-label": label,
      tabindex: box === this.top ? "0" : "-1",
      style:
        `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * LEVEL_HEIGHT}px; ` +
        `background: var(--${toneOf(box)}); color: ${colour}`,
    });
    node.classList.toggle("own", box.frame?.own ?? false);
    node.addEventListener("keydown", (event) => this.#followKey(event, placed));
    return withTooltip(node, () => ({
      title: box.work?.name ?? (box.frame?.name || box.caption),
      facts: [
        [box.frame?.own ? "Your code" : "Library", box.frame && placeOf(box.frame)],
        ["GPU time", formatDuration(box.ns)],
        ["Share of all", this.root.ns > 0 && formatPercent(box.ns / this.root.ns)],
        ["Operations", formatNumber(box.count)],
      ],
    }));
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Placed} from
   */
  #followKey(event, from) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") this.#zoom(this.root);
    const all = [...this.#nodes.keys()];
    const level = all.filter(({ depth }) => depth === from.depth);
    /** @type {Record<string, Placed | null | undefined>} */
    const neighbours = {
      ArrowLeft: level[level.indexOf(from) - 1],
      ArrowRight: level[level.indexOf(from) + 1],
      ArrowUp: from.parent,
      ArrowDown: all.find(({ parent }) => parent === from),
    };
    if (!(event.key in neighbours)) return;
    event.preventDefault();
    this.#nodes.get(neighbours[event.key] ?? from)?.focus();
  }
}
