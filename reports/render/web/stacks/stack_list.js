// The stack of the selected slice.
import { element, note } from "page/base/dom.js";
import { counted } from "page/base/format.js";
import { captionOf, placeOf, WHOLE_FUNCTIONS } from "page/stacks/stacks.js";

/**
 * @param {FrameData} frame
 * @param {boolean} marked
 */
function frameLine(frame, marked = false) {
  return element(
    "li",
    { class: frame.own ? "own" : "faint", ...(marked ? { "aria-current": "true" } : {}) },
    element("span", {}, frame.name),
    element("span", {}, placeOf(frame)),
    marked && element("em", {}, "your innermost frame"),
  );
}

/**
 * @param {FrameData[]} run
 * @param {boolean} open
 */
function libraryLines(run, open) {
  if (run.length < 2) return run.map((frame) => frameLine(frame));
  const summary = element("summary", {}, `${captionOf(run[0])} and ${counted(run.length - 1, "more library frame")}`);
  const lines = element("ol", {}, ...run.map((frame) => frameLine(frame)));
  return [element("li", { class: "faint" }, element("details", open ? { open: "" } : {}, summary, lines))];
}

/**
 * @param {import("page/stacks/stacks.js").Stacks} stacks
 * @param {number} stack
 */
export function stackList(stacks, stack) {
  const frames = stacks.framesOf(stack);
  if (frames.length === 0) return null;
  const own = stacks.ownFrameOf(stack);
  const marked = own ? frames.lastIndexOf(own) : -1;
  const list = element("ol");
  let from = 0;
  for (const [i, frame] of frames.entries()) {
    if (!frame.own) continue;
    list.append(...libraryLines(frames.slice(from, i), false), frameLine(frame, i === marked));
    from = i + 1;
  }
  list.append(...libraryLines(frames.slice(from), !own));
  const caveat = frames.some((frame) => frame.whole_function) ? ` ${WHOLE_FUNCTIONS}` : "";
  return element("div", { class: "stack" }, note(`The stack, from its outermost frame.${caveat}`), list);
}
