import { neverWritten, paddedElements, paddedMember, unusedBinding } from "../diagnostics/advice.ts";
import type { Diagnostic, Note } from "../diagnostics/diagnostic.ts";
import { type DataType, runtimeArray } from "../wgsl/data-type.ts";
import type { Module } from "../wgsl/module.ts";
import { paddingOf, totalPadding } from "../wgsl/padding.ts";
import { findAttribute } from "../wgsl/syntax.ts";
import { isInput, type Variable } from "../wgsl/variables.ts";
import { changeMode, holdsAtomic } from "./fixes.ts";

/** At most one remark of a kind for a binding, and one about the padding of a struct. */
export function adviseOnBindings(module: Module): Diagnostic[] {
  const used = new Map<Variable, boolean>();
  for (const { variable, writes } of module.entryPoints.flatMap(({ uses }) => uses))
    used.set(variable, writes || (used.get(variable) ?? false));
  // In a library of functions, no binding is used.
  if (module.entryPoints.length === 0) return [];

  const diagnostics: Diagnostic[] = [];
  const mentioned = new Set<DataType>();
  for (const variable of module.variables.values()) {
    const { name, span, slot, mode, space, layout } = variable;
    if (!used.has(variable)) {
      if (slot) diagnostics.push(unusedBinding(span, name, slot.group, slot.binding, space === "handle"));
      continue;
    }
    if (slot && mode === "read_write" && !used.get(variable) && !holdsAtomic(variable.type)) {
      diagnostics.push(neverWritten(span, name, isTiedToMode(module, variable) ? [] : changeMode(variable, "read")));
    }
    const padding = isInput(variable) && layout && firstTrap(module, variable, layout, mentioned);
    if (padding) diagnostics.push(padding);
  }
  return diagnostics;
}

/** A parameter's type names the mode, and a function that no entry point calls may still write. */
function isTiedToMode(module: Module, { declaration }: Variable): boolean {
  return [...module.functions.values()].some(
    ({ sites, calls }) =>
      sites.some(({ root, kind }) => root === declaration && (kind === "write" || kind === "update")) ||
      calls.some(({ pointees }) => pointees.some((place) => place?.root === declaration)),
  );
}

/** Padding that shifts later values and that the user did not ask for. At the very end of a binding it shifts nothing. */
function firstTrap(
  module: Module,
  variable: Variable,
  type: DataType,
  mentioned: Set<DataType>,
): Diagnostic | undefined {
  if (type.kind === "scalar" || totalPadding(type) === 0 || mentioned.has(type)) return undefined;
  const { name, span } = variable;
  const structOf = (of: DataType) => {
    const node = of.kind === "struct" ? module.names.globals.get(of.name)?.declElem : undefined;
    return node?.kind === "struct" ? node : undefined;
  };
  const asked = (of: DataType): boolean =>
    structOf(of)?.members.some((member) => findAttribute(member, "align") ?? findAttribute(member, "size")) ?? false;
  if (asked(type)) return undefined;

  if (type.kind === "struct") {
    mentioned.add(type);
    const gap = paddingOf(type).find(({ kind }) => kind === "member");
    const next = gap && type.fields[gap.after + 1];
    const related: Note[] = next
      ? [{ span: structOf(type)!.members[gap.after + 1].name, message: `Aligned to ${next.align} bytes.` }]
      : [];
    if (next) return paddedMember(span, name, `${type.name}.${next.name}`, next.offset, gap.size, related);
    for (const field of type.fields) {
      const trap = firstTrap(module, variable, field.type, mentioned);
      if (trap) return trap;
    }
    return undefined;
  }
  const { element, stride } = type;
  const repeats = type.count > 1 || runtimeArray(type) !== undefined;
  const trailing =
    stride -
    element.size +
    (element.kind === "struct" ? (paddingOf(element).find(({ kind }) => kind === "end")?.size ?? 0) : 0);
  if (!repeats || trailing === 0 || asked(element) || mentioned.has(element))
    return firstTrap(module, variable, element, mentioned);
  const struct = structOf(element);
  if (struct) mentioned.add(element);
  const related = struct ? [{ span: struct.name, message: `Aligned to ${element.align} bytes.` }] : [];
  return paddedElements(span, name, element.name, stride, stride - element.size + totalPadding(element), related);
}
