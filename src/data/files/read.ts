import type { DataType } from "../../wgsl/data-type.ts";
import type { Scalars } from "../scalars.ts";
import type { TexelFormat } from "../texel-formats.ts";
import { conform, type FileValues } from "./conform.ts";
import { readCsv } from "./csv.ts";
import { DataFileError } from "./error.ts";
import { readJson } from "./json.ts";
import { readNpy } from "./npy.ts";
import { readPng } from "./png.ts";
import { readRaw } from "./raw.ts";

export { DataFileError };

/** Reads a file as a value of the target's type. The name's extension picks the format; an unknown one is raw bytes. */
export function readDataFile(name: string, bytes: Uint8Array, target: Target): DataFile {
  if (bytes.length === 0) throw new DataFileError("The file is empty.");
  const extension = name.slice(name.lastIndexOf(".")).toLowerCase();
  const read = readers.get(extension) ?? readRaw;
  return conform(read(bytes, target), target);
}

export interface Target {
  /** For a texture, a runtime-sized array of its texel type. */
  type: DataType;
  texture?: TexelFormat;
}

export interface DataFile {
  /** Every scalar of the type, rounded as it would store them, in the narrowest array that holds them. */
  scalars: Scalars;
  /** Elements of the runtime-sized array, if the type has one. */
  length?: number;
  /** Of the elements, slowest axis first, where the file has one. */
  shape?: number[];
}

const readers = new Map<string, (bytes: Uint8Array, target: Target) => FileValues>([
  [".npy", readNpy],
  [".csv", readCsv],
  [".tsv", readCsv],
  [".json", readJson],
  [".png", readPng],
]);
