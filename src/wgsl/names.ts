import { type Declaration, declarationOf, type Node, type Reference, referenceOf } from "./syntax.ts";
import { forEachChild } from "./walk.ts";

/** What each name refers to. A predeclared or unknown name has no entry in `targets`. */
export interface Names {
  globals: Map<string, Declaration>;
  targets: Map<Reference, Declaration>;
  /** The module-scope declarations that each one names directly: the specification's "statically accessed". */
  dependencies: Map<Declaration, Set<Declaration>>;
}

/** Resolves by WGSL's scope rules. `wesl`'s binder is not used: in `let dt = dt;` it takes both for the new name. */
export function resolveNames(nodes: readonly Node[]): Names {
  const names: Names = { globals: new Map(), targets: new Map(), dependencies: new Map() };
  for (const node of nodes) {
    const declared = declarationOf(node);
    if (declared && !names.globals.has(declared.originalName)) names.globals.set(declared.originalName, declared);
  }
  for (const node of nodes) {
    const declared = declarationOf(node);
    const dependencies = resolveWithin(node, names);
    if (declared) names.dependencies.set(declared, dependencies);
  }
  return names;
}

/** Resolves the names below a module-scope node, and returns the module-scope declarations among them. */
export function resolveWithin(root: Node, { globals, targets }: Names): Set<Declaration> {
  const dependencies = new Set<Declaration>();
  const locals = new Map<string, Declaration | undefined>();
  const shadowed: [name: string, outer: Declaration | undefined][] = [];

  const declare = (node: Node): void => {
    const declared = declarationOf(node)!;
    shadowed.push([declared.originalName, locals.get(declared.originalName)]);
    locals.set(declared.originalName, declared);
  };

  const visit = (node: Node): void => {
    switch (node.kind) {
      case "ref":
      case "type": {
        const reference = referenceOf(node);
        const local = locals.get(reference.originalName);
        const target = local ?? globals.get(reference.originalName);
        if (target) targets.set(reference, target);
        if (target && !local) dependencies.add(target);
        return forEachChild(node, visit);
      }
      case "block":
      case "for": {
        const mark = shadowed.length;
        if (root.kind === "fn" && node === root.body) root.params.forEach(declare);
        forEachChild(node, visit);
        while (shadowed.length > mark) locals.set(...shadowed.pop()!);
        return;
      }
      case "let":
      case "var":
      case "const":
        forEachChild(node, visit);
        return declare(node);
      default:
        return forEachChild(node, visit);
    }
  };

  visit(root);
  return dependencies;
}
