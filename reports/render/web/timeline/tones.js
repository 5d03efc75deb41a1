// The kinds of slice that the timeline tells apart by colour, each with its name in theme.css and in the legend.

/** @type {[tone: string, label: string][]} */
export const TONES = [
  ["compute", "Kernel"],
  ["communication", "Communication"],
  ["upload", "Upload"],
  ["download", "Download"],
  ["copy", "Device copy or memset"],
  ["range", "Range"],
  ["call", "CUDA call"],
  ["wait", "Host waits"],
  ["sample", "Host between calls"],
  ["overhead", "Overhead or failed call"],
  ["dimmed", "No match"],
];

/** @param {string} name */
export const toneNamed = (name) => TONES.findIndex(([tone]) => tone === name);

/** Of slices that a search does not match. It is the last. */
export const DIMMED = TONES.length - 1;
