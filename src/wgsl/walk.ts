import type { Attributed, Node } from "./syntax.ts";

/** Calls `visit` on each direct child of `node`, in source order. Names that declare are not children. */
export function forEachChild(node: Node, visit: (child: Node) => void): void {
  const { kind } = node;
  // Most nodes are expressions, which have no attributes: looking for them is slow on so many shapes of object.
  switch (kind) {
    case "ref":
    case "literal":
      return;
    case "binary-expression":
      visit(node.left);
      return visit(node.right);
    case "component-expression":
      visit(node.base);
      return visit(node.access);
    case "component-member-expression":
      return visit(node.base);
    case "call-expression":
      visit(node.function);
      node.templateArgs?.forEach(visit);
      for (const argument of node.arguments) visit(argument);
      return;
    case "parenthesized-expression":
    case "unary-expression":
    case "expression":
      return visit(node.expression);
    case "type":
      return node.templateParams?.forEach(visit);
  }
  (node as Attributed).attributes?.forEach(visit);
  switch (kind) {
    case "assert":
      return visit(node.expression);
    case "attribute":
      if (node.attribute.kind === "@attribute") node.attribute.params?.forEach(visit);
      return;
    case "gvar":
    case "override":
    case "const":
    case "var":
    case "let":
      if (node.name.typeRef) visit(node.name.typeRef);
      return node.init && visit(node.init);
    case "param":
      return node.name.typeRef && visit(node.name.typeRef);
    case "alias":
    case "member":
      return visit(node.typeRef);
    case "struct":
      return node.members.forEach(visit);
    case "fn":
      node.params.forEach(visit);
      node.returnAttributes?.forEach(visit);
      if (node.returnType) visit(node.returnType);
      return visit(node.body);
    case "block":
      for (const statement of node.body) visit(statement);
      return;
    case "if":
      visit(node.condition);
      visit(node.body);
      return node.else && visit(node.else);
    case "for":
      if (node.init) visit(node.init);
      if (node.condition) visit(node.condition);
      if (node.update) visit(node.update);
      return visit(node.body);
    case "while":
      visit(node.condition);
      return visit(node.body);
    // `continuing` and `break if` are statements of these bodies.
    case "loop":
    case "continuing":
      return visit(node.body);
    case "switch":
      visit(node.selector);
      return node.clauses.forEach(visit);
    case "switch-clause":
      for (const selector of node.selectors) if (selector !== "default") visit(selector);
      return visit(node.body);
    case "return":
      return node.value && visit(node.value);
    case "break":
      return node.condition && visit(node.condition);
    case "assign":
      if (node.lhs.kind !== "phony") visit(node.lhs);
      return visit(node.rhs);
    case "increment":
    case "decrement":
      return visit(node.target);
    case "call":
      return visit(node.call);
  }
}

/** Calls `visit` on `root` and on all below it, parents first. */
export function forEachNode(root: Node, visit: (node: Node) => void): void {
  const descend = (node: Node): void => {
    visit(node);
    forEachChild(node, descend);
  };
  descend(root);
}

/** All that `roots` lead to, each item after those it leads to. No recursion: call chains can be thousands deep. */
export function reachable<T>(roots: Iterable<T>, successors: (item: T) => Iterable<T>): T[] {
  const order: T[] = [];
  const seen = new Set<T>();
  const path: T[] = [];
  const pending = [roots[Symbol.iterator]()];
  while (pending.length > 0) {
    const next = pending[pending.length - 1].next();
    if (next.done) {
      pending.pop();
      if (path.length > 0) order.push(path.pop()!);
    } else if (!seen.has(next.value)) {
      seen.add(next.value);
      path.push(next.value);
      pending.push(successors(next.value)[Symbol.iterator]());
    }
  }
  return order;
}
