// Rectangles written straight into pixels: a dense view has tens of thousands, too many for a canvas's own calls.
import { DIMMED, TONES } from "page/timeline/tones.js";

export class Raster {
  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  /**
   * @param {number} left
   * @param {number} right
   * @param {number} top
   * @param {number} bottom
   * @param {number} colour
   */
  fill(left, right, top, bottom, colour) {
    const { width, pixels } = this;
    const from = Math.min(Math.max(Math.round(left), 0), width) | 0;
    const to = Math.min(Math.max(Math.round(right), 0), width) | 0;
    const end = Math.min(Math.round(bottom), this.height) * width;
    for (let line = Math.max(Math.round(top), 0) * width; line < end; line += width) {
      if (to - from > 32) pixels.fill(colour, line + from, line + to);
      else for (let x = from; x < to; x++) pixels[line + x] = colour;
    }
  }

  /**
   * Each column that holds anything is tinted whole, and filled from below by the share of each tone.
   * @param {Float64Array} cover As Density has it.
   * @param {number} top
   * @param {number} bottom
   * @param {number[]} tint
   * @param {number[]} solid
   */
  fillDensity(cover, top, bottom, tint, solid) {
    const height = bottom - top;
    for (let column = 0, at = 0; column < this.width; column++, at += TONES.length) {
      let total = cover[at + DIMMED];
      let main = DIMMED;
      for (let tone = 0; tone < DIMMED; tone++) {
        total += cover[at + tone];
        if (cover[at + tone] > (main === DIMMED ? 0 : cover[at + main])) main = tone;
      }
      if (total === 0) continue;
      let level = bottom;
      for (let tone = 0; tone < TONES.length && level > top; tone++) {
        if (cover[at + tone] === 0 || (tone === DIMMED && main !== DIMMED)) continue;
        const next = Math.max(level - Math.max((cover[at + tone] / Math.max(total, 1)) * height, height / 12), top);
        this.fill(column, column + 1, next, level, solid[tone]);
        level = next;
      }
      this.fill(column, column + 1, top, level, tint[main]);
    }
  }
}
