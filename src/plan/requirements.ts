// What a shader needs beyond what every WebGPU device has.
import type { Span } from "../source/span.ts";
import { type DataType, roundUp } from "../wgsl/data-type.ts";
import type { FunctionFacts } from "../wgsl/function-facts.ts";
import type { Module } from "../wgsl/module.ts";
import { calleeName, nameSpan } from "../wgsl/syntax.ts";
import type { Variable } from "../wgsl/variables.ts";
import type { Adapter } from "./engine.ts";

/** Names, each with the first place that needs it. */
export type Needs = Map<string, Span>;

export interface Requirements {
  features: Needs;
  languageFeatures: Needs;
}

/** The optional features that a device needs to compile the module and to bind these of its variables. */
export function requiredFeatures(module: Module, variables: readonly Variable[]): Needs {
  const needs: Needs = new Map();
  for (const [name, span] of module.extensions.enable)
    needs.set(name === "f16" ? "shader-f16" : name.replaceAll("_", "-"), span);
  for (const variable of variables) {
    const feature = textureFeature(variable);
    if (feature && !needs.has(feature)) needs.set(feature, variable.span);
  }
  return needs;
}

/** The first thing that an adapter lacks. */
export function lacking(
  { features, languageFeatures }: Requirements,
  adapter: Adapter,
): [name: string, span: Span] | undefined {
  return (
    [...features].find(([name]) => !adapter.features.includes(name)) ??
    [...languageFeatures].find(([name]) => !adapter.languageFeatures.includes(name))
  );
}

// WebGPU specification, "Plain color formats": what every device can bind as a storage texture.
const storable = /^(rgba8(.norm|.int)|(rgba16|r32|rg32|rgba32)(.int|float))$/;

function textureFeature({ type, mode }: Variable): string | undefined {
  if (type.kind !== "texture" || !type.format) return undefined;
  if (type.format === "bgra8unorm") return "bgra8unorm-storage";
  if (mode === "read_write" && !type.format.startsWith("r32")) return "texture-formats-tier2";
  return storable.test(type.format) ? undefined : "texture-formats-tier1";
}

const builtinExtensions: [RegExp, string][] = [
  [/^(dot4[IU]8Packed|(un)?pack4x[IU]8(Clamp)?)$/, "packed_4x8_integer_dot_product"],
  [/^textureBarrier$/, "readonly_and_readwrite_storage_textures"],
  [/^(subgroup_id|num_subgroups)$/, "subgroup_id"],
  [/^(global_invocation|workgroup)_index$/, "linear_indexing"],
];

/** WGSL specification, "Language extensions". A compiler that has one accepts it without `requires`. */
export function requiredLanguageFeatures(module: Module): Needs {
  const needs: Needs = new Map(module.extensions.requires);
  const need = (name: string, span: Span): void => void (needs.has(name) || needs.set(name, span));
  const seen = new Set<string>();
  const builtin = (name: string, span: Span): void => {
    const extension = seen.has(name) ? undefined : builtinExtensions.find(([pattern]) => pattern.test(name))?.[1];
    seen.add(name);
    if (extension) need(extension, span);
  };

  for (const variable of module.variables.values()) {
    const { type, mode, space, layout, span } = variable;
    if (space === "immediate") need("immediate_address_space", span);
    if ("untyped" in type) need("buffer_view", span);
    else if (space === "uniform" && layout && !suitsUniform(layout)) need("uniform_buffer_standard_layout", span);
    if (type.kind !== "texture" || !type.format) continue;
    if (mode !== "write") need("readonly_and_readwrite_storage_textures", span);
    if (!storable.test(type.format) && type.format !== "bgra8unorm") need("texture_formats_tier1", span);
  }
  for (const kernel of module.kernels)
    for (const input of kernel.builtinInputs()) builtin(input.builtin, nameSpan(input.parameter));
  for (const facts of module.functions.values()) {
    for (const call of facts.builtinCalls) builtin(calleeName(call), call.function);
    for (const { name, span } of facts.extensions) need(name, span);
    const pointer = restrictedPointer(module, facts);
    if (pointer) need("unrestricted_pointer_parameters", pointer);
  }
  return needs;
}

function restrictedPointer(module: Module, { node, calls }: FunctionFacts): Span | undefined {
  const parameter = node.params.find(({ name }) => {
    const type = module.types.ofDeclaration(name.decl.ident);
    return type.kind === "ptr" && type.space !== "function" && type.space !== "private";
  });
  return (
    parameter ?? calls.flatMap((call) => call.node.arguments.filter((_, index) => call.pointees[index]?.partial))[0]
  );
}

/** WGSL specification, "Address space layout constraints": arrays and structs in a uniform buffer lie on 16 bytes. */
function suitsUniform(type: DataType): boolean {
  if (type.kind === "array") return type.stride % 16 === 0 && suitsUniform(type.element);
  if (type.kind !== "struct") return true;
  return type.fields.every(({ type: member, offset }, index) => {
    const room = (type.fields[index + 1]?.offset ?? Infinity) - offset;
    const placed =
      member.kind === "struct"
        ? offset % 16 === 0 && room >= roundUp(16, member.size)
        : member.kind !== "array" || offset % 16 === 0;
    return placed && suitsUniform(member);
  });
}
