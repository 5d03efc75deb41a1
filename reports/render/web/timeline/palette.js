// The theme's colours in the forms that drawing needs.
import { themeValue } from "page/base/theme.js";
import { TONES } from "page/timeline/tones.js";

/**
 * A pixel of ImageData as one number.
 * @param {string} colour
 */
function pixel(colour) {
  const { r, g, b } = d3.rgb(colour);
  return new Int32Array(Uint8Array.of(r, g, b, 255).buffer)[0];
}

/** @param {string} colour */
export const textColourOn = (colour) => (d3.lab(colour).l > 55 ? "#10151c" : "#fff");

export function readPalette() {
  const surface = themeValue("surface");
  const tones = TONES.map(([tone]) => themeValue(tone));
  return {
    solid: Int32Array.from(tones, pixel),
    pale: Int32Array.from(tones, (tone) => pixel(d3.interpolateRgb(surface, tone)(0.33))),
    textOn: tones.map(textColourOn),
    surface: pixel(surface),
    band: pixel(themeValue("band")),
    rule: pixel(themeValue("rule")),
    gauge: pixel(themeValue("gauge")),
    text: themeValue("text"),
    faint: themeValue("faint"),
    accent: themeValue("accent"),
    font: `11px ${themeValue("font")}`,
  };
}

/** @typedef {ReturnType<typeof readPalette>} Palette */
