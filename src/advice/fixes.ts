import type { Diagnostic, Fix } from "../diagnostics/diagnostic.ts";
import { contains, spanOf } from "../source/span.ts";
import type { Module } from "../wgsl/module.ts";
import type { Type } from "../wgsl/types.ts";
import type { AccessMode, Variable } from "../wgsl/variables.ts";

/** Adds quick fixes to the compiler's errors. */
export function withFixes(module: Module, diagnostic: Diagnostic): Diagnostic {
  if (diagnostic.severity !== "error") return diagnostic;
  return { ...diagnostic, fixes: [...enableFix(module, diagnostic), ...accessFix(module, diagnostic)] };
}

function enableFix(module: Module, { message }: Diagnostic): Fix[] {
  const extension =
    /extension|enable/.test(message) &&
    /'(f16|subgroups|clip_distances|dual_source_blending|primitive_index|subgroup_size_control|atomic_vec2u_min_max)'(?! type)/.exec(
      message,
    )?.[1];
  if (!extension || module.extensions.enable.has(extension)) return [];
  // Comments at the top, such as a licence, stay there if a blank line sets them apart.
  const first = module.syntax.nodes[0]?.start ?? 0;
  const header = /^(\s*\/\/.*\r?\n)+?\s*?\n/.exec(module.text.slice(0, first))?.[0].length ?? 0;
  const lineEnd = module.text.includes("\r\n") ? "\r\n" : "\n";
  return [
    {
      title: `Add \`enable ${extension};\``,
      edits: [{ span: { start: header, end: header }, text: `enable ${extension};${lineEnd}` }],
    },
  ];
}

/** For an error on a use that the variable's mode forbids, or on a read-only variable that holds an atomic. */
function accessFix(module: Module, { span }: Diagnostic): Fix[] {
  const declared = [...module.variables.values()].find(({ node }) => contains(node, span));
  if (declared)
    return declared.space === "storage" && declared.mode !== "read_write" && holdsAtomic(declared.type)
      ? changeMode(declared, "read_write")
      : [];
  const { sites = [] } = [...module.functions.values()].find(({ node }) => contains(node, span)) ?? {};
  for (const { root, kind, expression, call } of sites) {
    const variable = module.variables.get(root);
    const place = call ?? expression;
    if (!variable || place.start > span.end || span.start > place.end + 3) continue;
    const writes = kind === "write" || kind === "update";
    if (writes ? variable.mode === "read" : kind === "read" && variable.mode === "write")
      return changeMode(variable, "read_write");
  }
  return [];
}

export function changeMode({ name, node, space, type }: Variable, mode: AccessMode): Fix[] {
  const title = `Declare \`${name}\` as \`${space === "uniform" ? "storage, " : ""}${mode}\``;
  if (node.template && (space === "storage" || space === "uniform")) {
    const span = { start: node.template[0].start, end: node.template.at(-1)!.end };
    return [{ title, edits: [{ span, text: `storage, ${mode}` }] }];
  }
  const written = type.kind === "texture" && type.format ? node.name.typeRef?.templateParams?.[1] : undefined;
  return written ? [{ title, edits: [{ span: spanOf(written), text: mode }] }] : [];
}

const atomic = new WeakMap<Type, boolean>();

export function holdsAtomic(type: Type): boolean {
  if (type.kind === "array") return holdsAtomic(type.elem);
  if (type.kind !== "struct") return type.kind === "atomic";
  if (!atomic.has(type))
    atomic.set(
      type,
      type.members.some((member) => holdsAtomic(member.type)),
    );
  return atomic.get(type)!;
}
