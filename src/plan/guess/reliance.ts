import { product } from "../../data/elements.ts";
import type { Finding } from "../../cpu/job.ts";
import type { Span } from "../../source/span.ts";
import { addendsOf, comparisonsIn, isData } from "./algebra.ts";
import type { Choice } from "./choice.ts";
import { guardsOf, type IndexSite, type Occasion } from "./facts.ts";
import { fieldName } from "./given.ts";
import { sourcesOf, type Term, type Unknown } from "./terms.ts";

/** Tells the findings that other inputs than the guessed ones might not lead to from those that the kernel is to blame for. */
export class Reliance {
  constructor(private readonly choice: Choice) {}

  restsOnGuesses(finding: Finding): boolean {
    const { facts, problem } = this.choice.known;
    const { diagnostic } = finding;
    const spans = [diagnostic.span, ...diagnostic.related.map(({ span }) => span)];
    const here = ({ span }: { span: Span }): boolean =>
      spans.some((other) => other.start < span.end && span.start < other.end);
    const sites = facts.indices.filter(here);
    const anything = this.anyGuessed() || problem.steps.some((_, step) => this.spreads(step));
    if (facts.partial && sites.length === 0) return anything;

    switch (diagnostic.code) {
      case "race":
      case "same-value-race":
        return this.race(finding, sites, facts.stores.filter(here));
      case "out-of-bounds":
        return this.outOfBounds(finding, sites);
      case "subgroup-dependent":
        return false;
      case "order-dependent":
        // Loading a workgroup's atomic too soon is a missing barrier, whatever is counted.
        return anything && !facts.workgroupLoads.some(({ start }) => start === diagnostic.span.start);
      case "nan": {
        const hazards = facts.hazards.filter(here);
        const guessed = (site: (typeof hazards)[number]): boolean =>
          this.guessed(site.operand).length > 0 ||
          this.isLost(site.operand) ||
          this.limitsOn(site, site.operand).length > 0 ||
          (site.operand.axes > 0 && this.spreads(site.step, finding));
        return anything && (hazards.length === 0 || hazards.some(guessed));
      }
      default:
        return anything;
    }
  }

  private race(finding: Finding, sites: IndexSite[], stores: Occasion[]): boolean {
    const { roles } = this.choice.known;
    const shared = finding.resource === undefined;
    const written = sites.filter((site) => site.written);
    // Wherever a guess makes an invocation read workgroup memory, some other invocation writes there.
    const deciding = shared && written.length > 0 ? written : sites;
    if (deciding.some(({ index }) => this.guessed(index).length > 0 || this.isLost(index))) return true;
    if (shared)
      return written.some((site) => site.index.operator === "constant" && this.conditionsOn(site).some(isData));
    const all = [...sites, ...stores];
    // How many elements there are is no excuse: any real job has more than one.
    const excuses = (unknown: Unknown): boolean =>
      isData(unknown) || !(roles.has(unknown, "total") || roles.main(unknown) === "count");
    const byGrid = all.some(({ step }) => this.spreads(step)) && !this.racesInAnyGrid(sites, all);
    return byGrid || all.some((site) => this.conditionsOn(site).some(excuses));
  }

  /** Neighbours in a row of invocations meet however long the row is, unless the kernel is meant for one workgroup. */
  private racesInAnyGrid(sites: IndexSite[], all: Occasion[]): boolean {
    const { facts, roles, problem } = this.choice.known;
    const plain = ({ index, step }: IndexSite): boolean =>
      addendsOf(index).every(
        ({ term }) => term.operator === "constant" || (term.id?.unit === "global" && roles.axes[step] === 1),
      );
    const everyone = (site: Occasion): boolean =>
      product(problem.steps[site.step].workgroupSize) > 1 &&
      guardsOf(site).every(
        ({ condition }) =>
          comparisonsIn(condition).every(({ operator }) => operator !== "==") &&
          sourcesOf(condition).every(({ id }) => id?.unit !== "local"),
      );
    return !facts.synchronizes && sites.every(plain) && all.every(everyone);
  }

  private outOfBounds(finding: Finding, sites: IndexSite[]): boolean {
    const { given } = this.choice.known;
    const all = this.choice.intervals();
    const { start, end } = finding.diagnostic.span;
    // In `a[b[i]]` both indices overlap the finding, but only one of them is its own.
    const own = sites.filter(({ span }) => span.start === start && span.end <= end);
    const rests = (site: IndexSite): boolean => {
      const { index, variable, axis, count, guard, step } = site;
      if (this.guessed(index).length > 0 || this.isLost(index)) return true;
      const sized = count !== undefined || (variable && given.size(variable, axis) !== undefined);
      const limits = this.limitsOn(site, index);
      // No size helps an index below zero, but a lower bound could.
      const negative = all.under(guard).of(index)[0] < 0;
      if (negative && limits.every((limit) => this.choice.known.roles.isSize(limit))) return false;
      return !sized || limits.length > 0 || (index.axes > 0 && this.spreads(step, finding));
    };
    const chosen = own.length > 0 ? own : sites;
    const straying = chosen.filter((site) => {
      const [low, high] = all.under(site.guard).of(site.index);
      return low < 0 || high >= (this.choice.fixedSize(site) ?? 0);
    });
    return straying.length > 0 ? straying.every(rests) : chosen.length > 0 && this.anyGuessed();
  }

  private anyGuessed(): boolean {
    const { unknowns, given, facts, problem, roles } = this.choice.known;
    const wholes = [...facts.wholes].some((name) => !problem.covers(fieldName(name)));
    const counts = (unknown: Unknown): boolean => facts.counters.has(unknown) && !roles.main(unknown);
    return wholes || unknowns.some((unknown) => !given.has(unknown) && !counts(unknown));
  }

  /** The guessed unknowns in a term, also those that come in by the passes of a loop. */
  private guessed(term: Term, seen = new Set<Term>()): Unknown[] {
    return sourcesOf(term).flatMap((source) => {
      if (seen.has(source)) return [];
      seen.add(source);
      if (source.unknown) return this.choice.known.given.has(source.unknown) ? [] : source.unknown;
      return source.course ? this.guessed(source.course.by, seen) : [];
    });
  }

  /** Whether a term may depend on guesses in a way that was not traced. */
  private isLost(term: Term): boolean {
    const untraced = ({ operator, range }: Term): boolean => operator === "ticket" || (operator === "opaque" && !range);
    return sourcesOf(term).some(untraced) && this.anyGuessed();
  }

  private conditionsOn(site: Occasion): Unknown[] {
    return guardsOf(site).flatMap(({ condition }) => this.guessed(condition));
  }

  /** The guesses in those guards that say how far a term goes, rather than only whether it is reached. */
  private limitsOn(site: Occasion, term: Term): Unknown[] {
    const moving = sourcesOf(term).filter(({ moves }) => moves);
    const conditions = guardsOf(site).flatMap(({ condition }) => {
      const shares = (source: Term): boolean =>
        moving.includes(source) && !(source.id?.unit === "local" && condition.axes > 0);
      return sourcesOf(condition).some(shares) ? condition : [];
    });
    const passes = moving.flatMap(({ course }) => (course?.kind === "adds" && course.passes) || []);
    return [...conditions, ...passes].flatMap((condition) => this.guessed(condition));
  }

  /** Whether the grid is guessed, and the finding is not in the one workgroup that every grid has. */
  private spreads(step: number, finding?: Finding): boolean {
    const { threads, over, workgroupSize } = this.choice.known.problem.steps[step];
    if (threads || (over && this.choice.known.given.shape(over))) return false;
    const last = finding?.invocation ?? this.choice.threads[step].map((count) => count - 1);
    return last.some((id, axis) => id >= workgroupSize[axis]);
  }
}
