import { load, store, viewOf } from "./scalars.ts";
import { loadedStride, type TexelFormat } from "./texel-formats.ts";

/** Width, height, and depth or number of layers. */
export type Extent = [width: number, height: number, depth: number];

/** Layers keep their number from level to level; the depth of a volume halves. */
export function mipExtent([width, height, depth]: Extent, level: number, volume: boolean): Extent {
  const halved = (size: number): number => Math.max(1, size >> level);
  return [halved(width), halved(height), volume ? halved(depth) : depth];
}

/** The next smaller level of loaded texels: a box filter for floats, the first texel of each box for integers. */
export function nextMip(
  format: TexelFormat,
  loaded: Uint8Array,
  extent: Extent,
  volume: boolean,
): Uint8Array<ArrayBuffer> {
  const [width, height, depth] = mipExtent(extent, 1, volume);
  const stride = loadedStride(format);
  const smaller = new Uint8Array(width * height * depth * stride);
  const [from, to] = [viewOf(loaded), viewOf(smaller)];
  const [read, write] = [load[format.scalar], store[format.scalar]];
  const [stepX, stepY, stepZ] = [width, height, depth].map((size, axis) => (size < extent[axis] ? 1 : 0));
  const [row, slice] = [extent[0], extent[0] * extent[1]];
  const corners = [0, stepX].flatMap((x) => [0, stepY].flatMap((y) => [0, stepZ].map((z) => x + y * row + z * slice)));
  const box = format.scalar === "f32" ? [...new Set(corners)] : [0];
  for (let z = 0, target = 0; z < depth; z++) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++, target += stride) {
        const first = (x << stepX) + (y << stepY) * row + (z << stepZ) * slice;
        for (let channel = 0; channel < 4 * format.channels; channel += 4) {
          let sum = 0;
          for (const corner of box) sum += read(from, (first + corner) * stride + channel);
          write(to, target + channel, sum / box.length);
        }
      }
    }
  }
  return smaller;
}
