import type { Module } from "../wgsl/module.ts";
import type { Variable } from "../wgsl/variables.ts";

/** The optional features that a device needs for the module and for these of its variables. */
export function requiredFeatures(module: Module, variables: readonly Variable[]): string[] {
  const enabled = [...module.extensions.enable.keys()].map((name) =>
    name === "f16" ? "shader-f16" : name.replaceAll("_", "-"),
  );
  return [...new Set([...enabled, ...variables.flatMap(textureFeatures)])];
}

// WebGPU specification, "Plain color formats": what every device can bind as a storage texture.
const storable = /^(rgba8(.norm|.int)|(rgba16|r32|rg32|rgba32)(.int|float))$/;

function textureFeatures({ type, mode }: Variable): string[] {
  if (type.kind !== "texture" || !type.format) return [];
  if (type.format === "bgra8unorm") return ["bgra8unorm-storage"];
  if (mode === "read_write" && !type.format.startsWith("r32")) return ["texture-formats-tier2"];
  return storable.test(type.format) ? [] : ["texture-formats-tier1"];
}
