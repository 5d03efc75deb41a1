// Reads the columns of integers that packed_column.cpp writes.

/** @param {string} base64 */
async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const { readable, writable } = new DecompressionStream("deflate");
  const writer = writable.getWriter();
  const [inflated] = await Promise.all([new Response(readable).arrayBuffer(), writer.write(bytes), writer.close()]);
  return new Uint8Array(inflated);
}

/**
 * @param {Uint8Array} bytes
 * @param {Float64Array | Int32Array} values
 * @param {boolean} differences
 */
function readVarints(bytes, values, differences) {
  let at = 0;
  let before = 0;
  for (let row = 0; row < values.length; row++) {
    let byte = bytes[at++];
    const negative = byte & 1;
    let size = (byte & 0x7f) >> 1;
    // It multiplies where one would shift, because times need more than 32 bits.
    for (let weight = 64; byte & 0x80; weight *= 128) {
      byte = bytes[at++];
      size += (byte & 0x7f) * weight;
    }
    const value = before + (negative ? -size - 1 : size);
    values[row] = value;
    if (differences) before = value;
  }
}

/**
 * For times and sizes.
 * @param {PackedColumn} column
 */
export async function unpackNumbers({ packed, length, differences }) {
  const values = new Float64Array(length);
  readVarints(await inflate(packed), values, differences);
  return values;
}

/**
 * For positions and codes, in half the memory.
 * @param {PackedColumn} column
 */
async function unpackIndices({ packed, length, differences }) {
  const values = new Int32Array(length);
  readVarints(await inflate(packed), values, differences);
  return values;
}

/**
 * @template Packed
 * @typedef {{[Name in keyof Packed]: Name extends `${string}_ns` | "bytes" ? Float64Array : Int32Array}} Unpacked
 */

/**
 * @template {Record<string, PackedColumn>} Packed
 * @param {Packed} table
 */
export async function unpackTable(table) {
  const columns = Object.entries(table).map(async ([name, column]) => [
    name,
    await (/_ns$|^bytes$/.test(name) ? unpackNumbers(column) : unpackIndices(column)),
  ]);
  return /** @type {Unpacked<Packed>} */ (Object.fromEntries(await Promise.all(columns)));
}
