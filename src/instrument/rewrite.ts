import MagicString from "magic-string";
import type { Span } from "../source/span.ts";
import type { Module } from "../wgsl/module.ts";
import { type Block, nameSpan, referenceOf } from "../wgsl/syntax.ts";
import { forEachNode } from "../wgsl/walk.ts";

/** The predeclared names in the added code. WGSL lets a module declare any of them for itself. */
const predeclared =
  /^([ui]32|min|max|bool|vec[234]u|array|ptr|function|private|uniform|storage|read_write|write|r32uint|textureStore|texture_storage_2d)$/;

/** Edits to a module's text that no name of the user's can get in the way of. */
export class Rewrite {
  readonly code: MagicString;
  /** Starts every added name, and occurs nowhere in the user's text. */
  readonly lab: string;
  private readonly declarations: string[] = [];

  constructor(readonly module: Module) {
    this.code = new MagicString(module.text);
    let lab = "lab_";
    while (module.text.includes(lab)) lab = `l${lab}`;
    this.lab = lab;
    this.freePredeclaredNames();
  }

  /** Adds statements at the start of a block, after those added before. */
  open(block: Block, statements: string): void {
    this.code.appendLeft(this.module.openingBrace(block) + 1, ` ${statements}`);
  }

  /** Adds items at the start of the parameter or argument list that follows a name. */
  prependToList(name: Span, items: string[]): void {
    this.code.appendLeft(this.module.text.indexOf("(", name.end) + 1, items.map((item) => `${item}, `).join(""));
  }

  declare(text: string): void {
    this.declarations.push(text);
  }

  /** Names a type from a function's header for use in its body, where a local name may hide it. */
  alias({ start, end }: Span): string {
    const name = `${this.lab}Type${this.declarations.length}`;
    this.declare(`alias ${name} = ${this.code.slice(start, end)};`);
    return name;
  }

  toString(): string {
    return [this.code.toString().trimEnd(), ...this.declarations].join("\n");
  }

  /** Entry points and overrides keep their names, since pipelines are made with those. */
  private freePredeclaredNames(): void {
    const { names, overrides, kernels, syntax } = this.module;
    const clashing = [...names.globals.values()].filter(
      (declared) =>
        predeclared.test(declared.originalName) &&
        !overrides.has(declared) &&
        !kernels.some(({ name }) => name === declared.originalName),
    );
    if (clashing.length === 0) return;
    const rename = (start: number, name: string): void =>
      void this.code.update(start, start + name.length, `${this.lab}own_${name}`);
    for (const declared of clashing) rename(nameSpan(declared).start, declared.originalName);
    for (const root of syntax.nodes) {
      forEachNode(root, (node) => {
        const target = (node.kind === "ref" || node.kind === "type") && names.targets.get(referenceOf(node));
        if (target && clashing.includes(target)) rename(node.start, target.originalName);
      });
    }
  }
}
