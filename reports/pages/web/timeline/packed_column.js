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
 * Multiplies where one would shift, because times need more than 32 bits.
 * @param {Uint8Array} bytes
 * @param {PackedColumn} column
 */
function readVarints(bytes, { length, differences }) {
  const values = new Float64Array(length);
  let at = 0;
  let before = 0;
  for (let row = 0; row < length; row++) {
    let byte = bytes[at++];
    const negative = byte & 1;
    let size = (byte & 0x7f) >> 1;
    for (let weight = 64; byte & 0x80; weight *= 128) {
      byte = bytes[at++];
      size += (byte & 0x7f) * weight;
    }
    values[row] = before + (negative ? -size - 1 : size);
    if (differences) before = values[row];
  }
  return values;
}

/** @param {PackedColumn} column */
export async function unpackColumn(column) {
  return readVarints(await inflate(column.packed), column);
}

/**
 * @template {string} Name
 * @param {Record<Name, PackedColumn>} table
 */
export async function unpackTable(table) {
  const columns = Object.entries(table).map(async ([name, column]) => [name, await unpackColumn(column)]);
  return /** @type {Record<Name, Float64Array>} */ (Object.fromEntries(await Promise.all(columns)));
}
