import type { DataType } from "./data-type.ts";
import type { FunctionFacts, Place, Site } from "./function-facts.ts";
import type { Declaration } from "./syntax.ts";

export interface Access {
  reads: boolean;
  writes: boolean;
  atomic: boolean;
  /** Its size is taken, by `arrayLength`, `textureDimensions` or the like. */
  measures: boolean;
  /** A texture that is read through a sampler. */
  samples: boolean;
}

/**
 * Every access to a module-scope variable in `functions`, by variable. An access through a pointer parameter is
 * credited to each variable that some call passes. A parameter is visited once for each distinct place that it can
 * point to, however many call paths lead there, so the time is linear in the call graph.
 */
export function sitesByVariable(
  functions: readonly FunctionFacts[],
  factsOf: (callee: Declaration) => FunctionFacts | undefined,
): Map<Declaration, Site[]> {
  const sites = new Map<Declaration, Site[]>();
  const add = (site: Site): void => void (sites.get(site.root)?.push(site) ?? sites.set(site.root, [site]));

  const passed = new Map<Declaration, Set<string>>();
  const pending: { facts: FunctionFacts; parameter: Declaration; origin: Place }[] = [];
  const pass = (callee: Declaration, index: number, origin: Place): void => {
    const facts = factsOf(callee);
    const parameter = facts?.node.params[index]?.name.decl.ident;
    if (!parameter || origin.path.length > maxPath) return;
    const origins = passed.get(parameter) ?? new Set();
    const key = origin.root.originalName + origin.path;
    if (!origins.has(key)) pending.push({ facts, parameter, origin });
    passed.set(parameter, origins.add(key));
  };

  for (const facts of functions) {
    for (const site of facts.sites) if (site.root.declElem?.kind === "gvar") add(site);
    for (const { callee, pointees } of facts.calls) {
      pointees.forEach((place, index) => place?.root.declElem?.kind === "gvar" && pass(callee, index, place));
    }
  }
  // Recursion, which WGSL forbids, could make up new places without end.
  for (let visits = 0, next; visits < maxVisits && (next = pending.pop()); visits++) {
    const { facts, parameter, origin } = next;
    const inOrigin = (place: Place): Place => ({ root: origin.root, path: origin.path + place.path });
    for (const site of facts.sites) if (site.root === parameter) add({ ...site, ...inOrigin(site) });
    for (const { callee, pointees } of facts.calls) {
      pointees.forEach((place, index) => place?.root === parameter && pass(callee, index, inOrigin(place)));
    }
  }
  return sites;
}

const maxPath = 4096;
const maxVisits = 200_000;

export function accessOf(sites: readonly Site[]): Access {
  const access = { reads: false, writes: false, atomic: false, measures: false, samples: false };
  for (const { kind, atomic } of sites) {
    access.reads ||= kind === "read" || kind === "update" || kind === "sample";
    access.writes ||= kind === "write" || kind === "update";
    access.atomic ||= atomic;
    access.measures ||= kind === "measure";
    access.samples ||= kind === "sample";
  }
  return access;
}

/** The sites that touch the field at `path`: through the field itself, a part of it, or a whole that holds it. */
export function sitesAt(sites: readonly Site[], path: string): Site[] {
  const field = `${path}.`;
  return sites.filter((site) => {
    const touched = `${site.path}.`;
    return touched.startsWith(field) || (site.kind !== "measure" && field.startsWith(touched));
  });
}

/** The paths of all struct fields within a type, through arrays, parents first. */
export function* fieldPaths(type: DataType, path = ""): Generator<string> {
  if (type.kind === "array") yield* fieldPaths(type.element, path);
  if (type.kind !== "struct") return;
  for (const field of type.fields) {
    yield `${path}.${field.name}`;
    yield* fieldPaths(field.type, `${path}.${field.name}`);
  }
}

export function describeAccess({ reads, writes, atomic, measures }: Access): string {
  const verbs = [reads && "read", writes && "written"].filter(Boolean).join(" and ");
  if (verbs) return atomic ? `${verbs} atomically` : verbs;
  return measures ? "only measured" : "unused";
}
