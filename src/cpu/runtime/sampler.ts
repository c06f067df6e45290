// WebGPU specification, "Samplers"; cube faces and the choice of a level follow Vulkan's "Texel Filtering".
import type { SamplerResource } from "../../plan/plan.ts";
import type { Texture } from "./texture.ts";

const comparisons: Record<GPUCompareFunction, (reference: number, depth: number) => boolean> = {
  never: () => false,
  less: (reference, depth) => reference < depth,
  equal: (reference, depth) => reference === depth,
  "less-equal": (reference, depth) => reference <= depth,
  greater: (reference, depth) => reference > depth,
  "not-equal": (reference, depth) => reference !== depth,
  "greater-equal": (reference, depth) => reference >= depth,
  always: () => true,
};

type Vector = [number, number, number];

/** For each face of a cube: its outward direction, and those in which u and v grow. */
// prettier-ignore
const faces: [Vector, Vector, Vector][] = [
  [[1, 0, 0], [0, 0, -1], [0, -1, 0]], [[-1, 0, 0], [0, 0, 1], [0, -1, 0]],
  [[0, 1, 0], [1, 0, 0], [0, 0, 1]], [[0, -1, 0], [1, 0, 0], [0, 0, -1]],
  [[0, 0, 1], [1, 0, 0], [0, -1, 0]], [[0, 0, -1], [-1, 0, 0], [0, -1, 0]],
];

/** Compiled code calls `aim`, then one way of sampling, and then reads `result`. */
export class Sampler {
  readonly result = new Float64Array(4);
  private texture!: Texture;
  private readonly point = new Float64Array(3);
  private readonly offset = new Int32Array(3);
  private layer = 0;
  /** Set for a cube. */
  private cube?: { face: number; direction: Vector };

  constructor(private readonly settings: SamplerResource) {}

  aim(
    texture: Texture,
    cube: boolean,
    u: number,
    v: number,
    w: number,
    layer: number,
    x: number,
    y: number,
    z: number,
  ): this {
    const { point, offset } = this;
    this.texture = texture;
    this.layer = clamp(layer, texture.size(2, 0) / (cube ? 6 : 1));
    this.cube = undefined;
    [point[0], point[1], point[2], offset[0], offset[1], offset[2]] = [u, v, w, x, y, z];
    if (cube) {
      const direction: Vector = [u, v, w];
      this.cube = { face: faceOf(direction), direction };
      point.set(project(direction, this.cube.face));
    }
    return this;
  }

  sample(level: number, reference?: number): void {
    const clamped = level > 0 ? Math.min(level, this.texture.levels - 1) : 0;
    this.result.fill(0);
    if (this.settings.filter === "nearest") return this.addLevel(Math.ceil(clamped + 0.5) - 1, 1, reference);
    const lower = Math.floor(clamped);
    this.addLevel(lower, 1 - (clamped - lower), reference);
    if (clamped > lower) this.addLevel(lower + 1, clamped - lower, reference);
  }

  sampleByGradients(...gradients: number[]): void {
    const { cube, texture } = this;
    const lengths = [gradients.slice(0, 3), gradients.slice(3)].map((gradient) => {
      const steps = cube ? projectGradient(cube.direction, gradient as Vector, cube.face) : gradient;
      return Math.hypot(...steps.map((step, axis) => step * texture.size(axis, 0)));
    });
    this.sample(Math.log2(Math.max(...lengths)));
  }

  sampleWithinEdges(): void {
    for (const axis of [0, 1]) {
      const half = 0.5 / this.texture.size(axis, 0);
      this.point[axis] = Math.min(1 - half, Math.max(half, this.point[axis]));
    }
    this.sample(0);
  }

  gather(channel: number, reference?: number): void {
    const [x, y] = [0, 1].map((axis) => Math.floor(this.position(axis, 0) - 0.5));
    for (let k = 0; k < 4; k++) {
      this.result[k] = this.value(x + (k === 1 || k === 2 ? 1 : 0), y + (k < 2 ? 1 : 0), 0, 0, channel, reference);
    }
  }

  private position(axis: number, level: number): number {
    return this.point[axis] * this.texture.size(axis, level) + this.offset[axis] || 0;
  }

  private addLevel(level: number, weight: number, reference?: number): void {
    const { volume } = this.texture;
    const linear = this.settings.filter === "linear";
    const centre = linear ? 0.5 : 0;
    const u = this.position(0, level) - centre;
    const v = this.position(1, level) - centre;
    const w = volume ? this.position(2, level) - centre : 0;
    const [x, y, z] = [Math.floor(u), Math.floor(v), Math.floor(w)];
    for (let corner = 0; corner < (linear ? (volume ? 8 : 4) : 1); corner++) {
      const [right, down, back] = [corner & 1, (corner >> 1) & 1, corner >> 2];
      const share = linear ? (right ? u - x : 1 - u + x) * (down ? v - y : 1 - v + y) * (back ? w - z : 1 - w + z) : 1;
      for (let channel = 0; share > 0 && channel < 4; channel++) {
        this.result[channel] += weight * share * this.value(x + right, y + down, z + back, level, channel, reference);
      }
    }
  }

  private value(x: number, y: number, z: number, level: number, channel: number, reference?: number): number {
    const { texture, cube } = this;
    const size = texture.size(0, level);
    if (cube && clamp(x, size) !== x && clamp(y, size) !== y) {
      // Three faces meet at a corner, so the fourth texel is the mean of the others.
      const [column, row] = [clamp(x, size), clamp(y, size)];
      const at = (u: number, v: number): number => this.value(u, v, 0, level, channel, reference);
      return (at(column, row) + at(x, row) + at(column, y)) / 3;
    }
    const texel = cube
      ? this.cubeTexel(cube.face, x, y, level)
      : texture.locate(
          this.wrap(x, 0, level),
          this.wrap(y, 1, level),
          texture.volume ? this.wrap(z, 2, level) : this.layer,
          level,
          0,
        );
    const value = texture.channel(texel, channel);
    return reference === undefined ? value : Number(comparisons[this.settings.compare ?? "always"](reference, value));
  }

  /** A texel past the edge of a face lies on the next face. */
  private cubeTexel(face: number, x: number, y: number, level: number): number {
    const size = this.texture.size(0, level);
    const [outward, right, down] = faces[face];
    const [s, t] = [x, y].map((texel) => (2 * texel + 1) / size - 1);
    const direction = outward.map((part, axis) => part + s * right[axis] + t * down[axis]) as Vector;
    const reached = faceOf(direction);
    const [column, row] = project(direction, reached).map((part) => clamp(Math.floor(part * size), size));
    return this.texture.locate(column, row, 6 * this.layer + reached, level, 0);
  }

  private wrap(texel: number, axis: number, level: number): number {
    const size = this.texture.size(axis, level);
    if (this.settings.address === "clamp-to-edge") return clamp(texel, size);
    const period = this.settings.address === "repeat" ? size : 2 * size;
    const within = ((texel % period) + period) % period || 0;
    return within < size ? within : period - 1 - within;
  }
}

function clamp(index: number, count: number): number {
  return index > 0 ? Math.min(index, count - 1) : 0;
}

function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

function faceOf(direction: Vector): number {
  const [x, y, z] = direction.map(Math.abs);
  const axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
  return 2 * axis + (direction[axis] < 0 ? 1 : 0);
}

function project(direction: Vector, face: number): number[] {
  const [outward, ...axes] = faces[face];
  return axes.map((axis) => 0.5 + dot(direction, axis) / (2 * dot(direction, outward)));
}

function projectGradient(direction: Vector, gradient: Vector, face: number): number[] {
  const [outward, ...axes] = faces[face];
  const depth = dot(direction, outward);
  return axes.map(
    (axis) => (dot(gradient, axis) * depth - dot(direction, axis) * dot(gradient, outward)) / (2 * depth ** 2),
  );
}
