import type { Reader } from "../query.ts";
import { scanWindow, type Series, type Window } from "./rows.ts";

export interface PictureQuery extends Series {
  window: Window;
  /** A pixel stands for a square of so many elements a side. */
  step: number;
}

export interface Picture {
  width: number;
  height: number;
  /** For each column, each pixel's mean. One NaN or infinity decides its pixel, so that it shows at any zoom. */
  channels: Float32Array[];
  /** Of each column's finite elements, not of the means; null where it has none. */
  ranges: ([low: number, high: number] | null)[];
}

export async function picture(query: PictureQuery, read: Reader): Promise<Picture> {
  const { table, window, step } = query;
  const [width, height] = [window.width, window.height].map((size) => Math.ceil(size / step));
  const sums = table.columns.map(() => new Float64Array(width * height));
  const counts = new Uint32Array(width * height);
  const ranges = table.columns.map((): [number, number] => [Infinity, -Infinity]);
  await scanWindow(query, read, window, (columns, x, y) => {
    const line = Math.floor(y / step) * width;
    columns.forEach((values, column) => {
      const sum = sums[column];
      let [low, high] = ranges[column];
      for (let k = 0; k < values.length; k++) {
        const value = values[k];
        const pixel = line + Math.floor((x + k) / step);
        sum[pixel] += value;
        if (column === 0) counts[pixel]++;
        if (value < low && value > -Infinity) low = value;
        if (value > high && value < Infinity) high = value;
      }
      ranges[column] = [low, high];
    });
  });
  return {
    width,
    height,
    channels: sums.map((sum) => new Float32Array(sum.map((total, pixel) => total / counts[pixel]))),
    ranges: ranges.map((range) => (range[0] <= range[1] ? range : null)),
  };
}
