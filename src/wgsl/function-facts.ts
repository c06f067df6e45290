import type { Names } from "./names.ts";
import {
  type Call,
  calleeName,
  type Declaration,
  type Expression,
  type FunctionNode,
  type Node,
  referenceOf,
} from "./syntax.ts";
import type { Types } from "./types.ts";
import { forEachChild } from "./walk.ts";

/** What one function does with memory, without looking into the functions that it calls. */
export interface FunctionFacts {
  node: FunctionNode;
  sites: Site[];
  calls: UserCall[];
  builtinCalls: Call[];
}

/** `update` reads and writes; `sample` reads a texture through a sampler; `measure` takes only a size. */
export type AccessKind = "read" | "write" | "update" | "sample" | "measure";

/** A part of a variable, or of what a pointer, texture or sampler parameter stands for. */
export interface Place {
  root: Declaration;
  /** The member names on the way, such as `.particles.mass`, without indices. It may end in a swizzle. */
  path: string;
}

export interface Site extends Place {
  kind: AccessKind;
  atomic: boolean;
  /** The whole expression that is loaded, stored or measured. */
  expression: Expression;
}

export interface UserCall {
  node: Call;
  callee: Declaration;
  /** For each argument, the place that it points to. */
  pointees: (Place | undefined)[];
}

/** A place and whether the expression is a pointer or handle to it, so that naming it loads nothing. */
interface View extends Place {
  indirect: boolean;
  /** Members of a `bufferView` are no members of the variable. */
  reinterpreted?: boolean;
}

export function gatherFacts(node: FunctionNode, names: Names, types: Types): FunctionFacts {
  const facts: FunctionFacts = { node, sites: [], calls: [], builtinCalls: [] };
  const aliases = new Map<Declaration, View>();
  for (const { name } of node.params) {
    const root = name.decl.ident;
    const { kind } = types.ofDeclaration(root);
    if (kind === "ptr" || kind === "texture" || kind === "sampler")
      aliases.set(root, { root, path: "", indirect: true });
  }

  const record = (view: View | undefined, kind: AccessKind, expression: Expression, atomic = false): void => {
    if (view) facts.sites.push({ root: view.root, path: view.path, kind, atomic, expression });
  };

  /** Evaluates for its value: a reference is loaded, a pointer or handle is returned. */
  const load = (expression: Expression): View | undefined => {
    const view = viewOf(expression);
    if (view?.indirect) return view;
    record(view, "read", expression);
  };

  const viewOf = (expression: Expression): View | undefined => {
    switch (expression.kind) {
      case "ref": {
        const root = names.targets.get(expression.ident);
        const declared = root?.declElem;
        if (declared?.kind === "var") return { root: root!, path: "", indirect: false };
        if (declared?.kind === "gvar") return { root: root!, path: "", indirect: !declared.template };
        return root && aliases.get(root);
      }
      case "parenthesized-expression":
        return viewOf(expression.expression);
      case "component-expression": {
        const base = viewOf(expression.base);
        load(expression.access);
        return base?.indirect ? { ...base, indirect: false } : base;
      }
      case "component-member-expression": {
        const base = viewOf(expression.base);
        if (!base) return undefined;
        const { root, reinterpreted } = base;
        return {
          root,
          reinterpreted,
          indirect: false,
          path: reinterpreted ? "" : `${base.path}.${expression.access.name}`,
        };
      }
      case "unary-expression": {
        const { value: operator } = expression.operator;
        if (operator !== "&" && operator !== "*") return void load(expression.expression);
        const operand = viewOf(expression.expression);
        return operand && { ...operand, indirect: operator === "&" };
      }
      case "binary-expression":
        load(expression.left);
        return void load(expression.right);
      case "call-expression":
        return call(expression);
    }
  };

  const call = (node: Call): View | undefined => {
    const pointees = node.arguments.map(load);
    const callee = names.targets.get(referenceOf(node.function));
    if (callee) {
      if (callee.declElem?.kind === "fn") facts.calls.push({ node, callee, pointees });
      return undefined;
    }
    facts.builtinCalls.push(node);
    const name = calleeName(node);
    if (name === "bufferView" || name === "bufferArrayView")
      return pointees[0] && { ...pointees[0], reinterpreted: true };
    pointees.forEach(
      (view, index) => view && record(view, builtinAccess(name), node.arguments[index], name.startsWith("atomic")),
    );
  };

  const visit = (statement: Node): void => {
    switch (statement.kind) {
      case "assign":
        if (statement.lhs.kind !== "phony") {
          record(viewOf(statement.lhs), statement.op.value === "=" ? "write" : "update", statement.lhs);
        }
        return void load(statement.rhs);
      case "increment":
      case "decrement":
        return record(viewOf(statement.target), "update", statement.target);
      case "let": {
        const view = statement.init && load(statement.init);
        if (view) aliases.set(statement.name.decl.ident, view);
        return;
      }
      case "ref":
      case "parenthesized-expression":
      case "component-expression":
      case "component-member-expression":
      case "unary-expression":
      case "binary-expression":
      case "call-expression":
        return void load(statement);
      default:
        return forEachChild(statement, visit);
    }
  };

  visit(node.body);
  return facts;
}

/** What a built-in function does to the pointer, texture or sampler that it is given. */
function builtinAccess(name: string): AccessKind {
  if (/^(arrayLength|bufferLength|textureDimensions|textureNum)/.test(name)) return "measure";
  if (/^(textureStore|atomicStore$)/.test(name)) return "write";
  if (/^texture(Sample|Gather)/.test(name)) return "sample";
  return name.startsWith("atomic") && name !== "atomicLoad" ? "update" : "read";
}
