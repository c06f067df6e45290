// Random kernels on integers, whose results are exact on any GPU. Every loop is bounded and every index is in bounds.
import fc from "fast-check";
import { bindings } from "./dawn.ts";

export const outputsPerInvocation = 8;

interface Scope {
  /** u32 values that can be read, and those of them that can be assigned. */
  values: string[];
  places: string[];
  /** How many functions can be called. */
  functions: number;
  /** The statements that may leave the block. */
  jumps: string[];
  /** Barriers may stand here. */
  uniform: boolean;
}

export function generateProgram(seed: number): string {
  const tape = fc.sample(fc.nat(), { seed, numRuns: 20_000, unbiased: true });
  const below = (count: number) => tape.pop()! % count;
  const pick = <T>(...options: T[]): T => options[below(options.length)];
  let names = 0;

  const value = (scope: Scope, depth = 2): string => {
    const part = () => value(scope, depth - 1);
    if (depth === 0)
      return pick(
        () => place(scope, 0),
        () => pick(...scope.values),
        () => pick(...scope.values),
        () => `(k ^ ${below(1000)}u)`,
      )();
    return pick(
      () => `(${part()} ${pick("+", "-", "*", "^", "|", "/", "%")} ${part()})`,
      () => `(${part()} + ${part()} * 2654435761u)`,
      () => `(${part()} ${pick("<<", ">>")} (${part()} & 7u))`,
      () => `u32(i32(${part()}) ${pick("/", "%", "*")} i32(${part()}))`,
      () => `select(${part()}, ${part()}, ${test(scope, depth - 1)})`,
      () => `(vec3u(${part()}, ${part()}, 3u).zxy * s.v)[${part()} % 3u]`,
      () => `array(${part()}, ${part()}, 9u)[${part()} % 3u]`,
      () => `TABLE[${part()} % 4u].${pick("x", "y")}`,
      () => `input[${part()} % arrayLength(&input)]`,
      () => `mixed(${part()})`,
      () => place(scope, depth - 1),
    )();
  };

  const test = (scope: Scope, depth = 1): string => {
    const simple = () => `((${value(scope, depth)} & 3u) ${pick("<=", "==", "!=", ">=")} ${1 + below(2)}u)`;
    return below(3) > 0 ? simple() : `(${simple()} ${pick("&&", "||")} !${simple()})`;
  };

  const place = (scope: Scope, depth: number): string => {
    const index = (count: number) => `${depth > 0 ? value(scope, depth - 1) : pick(...scope.values)} % ${count}u`;
    return pick(
      ...scope.places,
      ...scope.places,
      `s.v[${index(3)}]`,
      "s.v.y",
      `s.a[${index(4)}]`,
      `q.b[${index(2)}]`,
      "q.a",
      `grid[${index(2)}].a[${index(4)}]`,
    );
  };

  const statement = (scope: Scope, depth: number): string => {
    const name = `n${names++}`;
    const inner = (changes: Partial<Scope> = {}) => block({ ...scope, uniform: false, ...changes }, depth - 1);
    const inLoop = (uniform = false) =>
      inner({
        uniform,
        values: [...scope.values, name],
        jumps: uniform ? [] : [...scope.jumps, "break;", "continue;"],
      });
    const declare = (text: string, ...lists: ("values" | "places")[]) => {
      for (const list of lists) scope[list] = [...scope[list], name];
      return text;
    };
    const simple = [
      () => `${place(scope, 1)} ${pick("=", "+=", "^=", "*=", "-=")} ${value(scope)};`,
      () => `h = h * 31u + ${value(scope)};`,
      () => `${place(scope, 1)}${pick("++", "--")};`,
      () => declare(`let ${name} = ${value(scope)};`, "values"),
      () => declare(`var ${name} = ${value(scope)};`, "values", "places"),
      () => `{ let p = &s.a[${value(scope, 1)} % 4u]; let old = s; *p += ${value(scope, 1)}; h ^= old.a[1] + *p; }`,
      () => `{ let old = grid[${value(scope, 1)} % 2u]; grid[${below(2)}] = s; s = old; s.v = s.v.yzx; }`,
      () => (scope.functions > 0 ? `h += f${below(scope.functions)}(${value(scope, 1)}, &s, &q);` : "h++;"),
      () => (scope.jumps.length > 0 ? `if ${test(scope)} { ${pick(...scope.jumps)} }` : "h--;"),
    ];
    const compound = [
      () => `if ${test(scope)} ${inner()} else if ${test(scope)} ${inner()} else ${inner()}`,
      () => `for (var ${name} = k & 1u; ${name} < ${2 + below(3)}u; ${name}++) ${inLoop()}`,
      () => `var ${name} = ${value(scope, 1)} % 4u; while (${name} > 0u) { ${name}--; ${inLoop()} }`,
      () =>
        `var ${name} = 0u; loop { let step = 1u + (h & 1u); ${inLoop()} continuing { ${name} += step; break if ${name} > 3u; } }`,
      () => {
        const clause = () => inner({ jumps: [...scope.jumps, "break;"] });
        return `switch (${value(scope, 1)} % 5u) { case 0u, 3u: ${clause()} case default, 4u: ${clause()} case 1u: ${clause()} }`;
      },
    ];
    const together = [
      () => `h += exchange(${value(scope, 1)}, id, ${1 + below(63)}u);`,
      () =>
        `for (var ${name} = 0u; ${name} < 3u; ${name}++) { if (${name} == ${below(5)}u) { ${pick("continue", "break")}; } ${inLoop(true)} }`,
      () => `if (input[${below(64)}] % 2u == 0u) ${inner({ uniform: true })} else ${inner({ uniform: true })}`,
      () => `if (id == ${below(64)}u) { lone = ${value(scope, 1)}; } h ^= workgroupUniformLoad(&lone);`,
    ];
    const options =
      scope.uniform && below(2) === 0
        ? depth > 0
          ? together
          : [together[0], together[3]]
        : depth > 0 && below(3) === 0
          ? compound
          : simple;
    return pick(...options)();
  };

  const block = (outer: Scope, depth: number, length = 1 + below(3)): string => {
    const scope = { ...outer };
    return `{\n${Array.from({ length }, () => statement(scope, depth)).join("\n")}\n}`;
  };

  const common = { values: ["h", "k"], places: ["h", "carried"], uniform: false };
  const functions = [0, 1].map((number) => {
    const body = block({ ...common, functions: number, jumps: ["return h;"] }, number + 1, 3);
    // Here `s` and `q` are pointers, which `.` and `[` look through.
    const throughPointers = body
      .replace(/&(s|q)(?=[,)])/g, "$1")
      .replace(/(?<== )s;/g, "*s;")
      .replace(/ s = old/g, " *s = old");
    return `fn f${number}(k: u32, s: ptr<function, S>, q: ptr<function, Q>) -> u32 { var h = k; ${throughPointers} return h; }`;
  });
  return `${bindings}
    struct S { v: vec3u, a: array<u32, 4> }
    struct Q { a: u32, b: vec2u }
    const TABLE = array(vec2(1u, 2), vec2(3u, 5), vec2(8u, 13), vec2(21u, 34));
    var<private> carried = 5u;
    var<private> grid: array<S, 2>;
    var<workgroup> tile: array<u32, 64>;
    var<workgroup> lone: u32;
    fn mixed(x: u32) -> u32 { if (x % 3u == 0u) { return x / 3u; } return x * 747796405u; }
    fn exchange(x: u32, id: u32, mask: u32) -> u32 {
      tile[id] = x; workgroupBarrier(); let other = tile[id ^ mask]; workgroupBarrier(); return other;
    }
    ${functions.join("\n")}
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) g: vec3u, @builtin(local_invocation_index) id: u32) {
      let k = input[g.x];
      var h = k; var s = S(vec3(k, 1u, g.x), array(k, 2u, 3u, id)); var q: Q;
      ${block({ ...common, functions: 2, jumps: [], uniform: seed % 3 > 0 }, 2, 6)}
      let results = array(h, carried, dot(s.v, vec3(1u, 3u, 5u)), s.a[0] ^ s.a[3], s.a[1] + s.a[2], q.a + q.b.x * q.b.y, grid[0].a[k % 4u], grid[1].v.x);
      for (var n = 0u; n < ${outputsPerInvocation}u; n++) { output[g.x * ${outputsPerInvocation}u + n] = results[n]; }
    }`;
}
