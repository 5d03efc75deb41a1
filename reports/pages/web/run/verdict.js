// What the page opens with: what limits the run, and the changes that would save the most.
import { element, note, section, warning } from "page/base/dom.js";
import { deviceTable } from "page/run/tables.js";

/** @param {import("page/run/page.js").RunView} view */
export function verdictSection(view) {
  const { summary, data } = view;
  const failed = summary.benchmarks.filter(({ error, verified }) => error || verified === false);
  return section(
    "Verdict",
    data.loss && warning(data.loss),
    ...summary.warnings.map(warning),
    ...failed.map(({ name, error }) => warning(`${name}: ${error ?? "the result is wrong"}`)),
    summary.benchmarks.length === 0 && (deviceTable(view) ?? note("The run holds no GPU work.")),
    element("p"),
  );
}
