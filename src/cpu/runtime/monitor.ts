import type { Texture } from "./texture.ts";

/** What compiled code tells of things that a GPU passes over in silence. Each `site` is an index into its `Sites`. */
export interface Monitor {
  outside(site: number, index: number, length: number): void;
  outsideTexture(site: number, texture: Texture, x: number, y: number, z: number, level: number, sample: number): void;
  /** For a vector or matrix, `result` is the sum of its components' magnitudes. */
  notFinite?(site: number, result: number, ...operands: number[]): void;
}
