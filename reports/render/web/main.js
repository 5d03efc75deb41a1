// Draws the charts and timelines into the page, and makes its tables sort, fold and link.
import { button, element, fill } from "page/base/dom.js";
import { linkItem } from "page/base/links.js";
import { Table } from "page/base/table.js";
import { followSystemTheme, themeButton } from "page/base/theme.js";
import { bandwidthPlot } from "page/charts/bandwidth.js";
import { sampleCharts } from "page/charts/distributions.js";
import { addForest } from "page/charts/forest.js";
import { roofPlot } from "page/charts/roofline.js";
import { trendGallery } from "page/charts/trend.js";
import { FlameGraph } from "page/stacks/flame.js";
import { opened, openTimelines } from "page/timeline/open.js";

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @param {ChartData} chart */
function draw({ kind, data }) {
  if (kind === "bandwidth") return [element("div", { class: "columns" }, ...data.map(bandwidthPlot))];
  if (kind === "roofline") return data.map(roofPlot);
  if (kind === "samples") return sampleCharts(data);
  if (kind === "flame") return [opened.model && new FlameGraph(data, opened.model).node];
  return kind === "trends" ? trendGallery(data) : openTimelines(data);
}

/**
 * Shows one table at a time. A table without a key goes with the one before it.
 * @param {HTMLElement} section
 */
function addTabs(section) {
  const tables = all(".table", section);
  const firsts = tables.filter((table) => table.dataset.key);
  if (firsts.length < 2) return;
  /** @param {number} chosen */
  const choose = (chosen) => {
    let tab = -1;
    for (const table of tables) {
      if (table.dataset.key) tab++;
      table.hidden = tab !== chosen;
    }
    for (const [i, choice] of choices.entries()) choice.setAttribute("aria-pressed", `${i === chosen}`);
  };
  const choices = firsts.map(({ dataset }, i) => button(dataset.key?.replaceAll("-", " "), () => choose(i)));
  choose(0);
  section.firstChild?.after(element("div", { class: "choices" }, ...choices));
}

async function start() {
  followSystemTheme();
  all("nav")[0].append(themeButton());
  /** @type {ChartData[]} */
  const charts = JSON.parse(all("#charts")[0].textContent ?? "");
  const places = all(".drawing");
  // The timelines come first, since the other charts link to them.
  for (const timelines of [true, false]) {
    for (const [i, chart] of charts.entries()) {
      if ((chart.kind === "timelines") === timelines) fill(places[i], await draw(chart));
    }
  }
  for (const node of all(".table > table")) {
    const table = new Table(/** @type {HTMLTableElement} */ (node));
    if (node.querySelector(".interval")) addForest(table);
  }
  all("li[data-link]").forEach(linkItem);
  all(".tabs").forEach(addTabs);
  if (location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

const [status] = all("#status");
try {
  status.hidden = true;
  await start();
} catch (error) {
  status.hidden = false;
  all("header")[0].after(fill(status, [`A part of this report cannot be shown. The file may be damaged. ${error}`]));
  throw error;
} finally {
  requestAnimationFrame(() => all("main")[0].setAttribute("aria-busy", "false"));
}
