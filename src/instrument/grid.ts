import type MagicString from "magic-string";
import type { EntryPoint } from "../wgsl/entry-point.ts";
import type { Module } from "../wgsl/module.ts";
import { nameSpan } from "../wgsl/syntax.ts";
import { controlFields, type Program } from "./program.ts";

/** Gives a kernel's built-in ids the values that they would have if the whole grid were one dispatch. */
export function placeInGrid(code: MagicString, module: Module, kernel: EntryPoint, lab: string): void {
  const control = `${lab}control`;
  const whole = (builtin: string, value: string): string => {
    switch (builtin) {
      case "workgroup_id":
        return `${value} + ${control}.offset`;
      case "global_invocation_id":
        return `${value} + ${control}.offset * ${control}.size`;
      case "num_workgroups":
        return `${control}.grid`;
      case "workgroup_index":
        return `${lab}index(${value}, vec3u(1u))`;
      case "global_invocation_index":
        return `${lab}index(${value}, ${control}.size)`;
      default:
        return value;
    }
  };

  const inputs = kernel.builtinInputs();
  for (const { name } of kernel.node.params) {
    const parameter = name.decl.ident;
    const own = inputs.filter((input) => input.parameter === parameter);
    const renamed = `${lab}in_${parameter.originalName}`;
    if (own.every(({ builtin }) => whole(builtin, "") === "")) continue;
    const values = own.map(({ builtin, member }) => whole(builtin, member ? `${renamed}.${member}` : renamed));
    const value = own[0].member ? `${module.textOf(name.typeRef!)}(${values.join(", ")})` : values[0];
    const { start, end } = nameSpan(parameter);
    code.update(start, end, renamed);
    code.appendLeft(module.openingBrace(kernel.node.body) + 1, ` let ${parameter.originalName} = ${value};`);
  }
}

export function gridDeclarations({ binding, type }: Program["control"], lab: string): string {
  return `
struct ${lab}Control { ${controlFields} }
@group(0) @binding(${binding}) var<${type === "uniform" ? type : "storage"}> ${lab}control: ${lab}Control;
fn ${lab}index(index: u32, scale: vec3u) -> u32 {
  let slice = ${lab}control.slice * scale;
  let grid = ${lab}control.grid * scale;
  let id = vec3u(index % slice.x, index / slice.x % slice.y, index / slice.x / slice.y) + ${lab}control.offset * scale;
  return id.x + grid.x * (id.y + grid.y * id.z);
}
`;
}
