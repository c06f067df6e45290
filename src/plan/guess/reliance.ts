import type { Finding } from "../../cpu/job.ts";
import type { Span } from "../../source/span.ts";
import { product } from "../plan.ts";
import type { Choice } from "./choice.ts";
import { type Facts, guardsOf, type Occasion, type Term, unknownsIn } from "./terms.ts";

/** Whether a finding could go away with other inputs than the guessed ones. */
export function restsOnGuesses(
  { diagnostic, resource }: Finding,
  choice: Choice,
  facts: Facts,
  anyDataGuessed: boolean,
): boolean {
  const spans = [diagnostic.span, ...diagnostic.related.map(({ span }) => span)];
  const here = ({ span }: { span: Span }): boolean =>
    spans.some((other) => other.start < span.end && span.start < other.end);
  const guessed = (term: Term): boolean => unknownsIn(term).some((unknown) => !choice.givenValue(unknown));
  const led = (site: Occasion): boolean => [...guardsOf(site)].some(({ condition }) => guessed(condition));
  const { steps } = choice.problem;
  const gridGuessed = (step: number): boolean =>
    !steps[step].threads && !(steps[step].over && choice.givenSize(steps[step].over, 0));
  const spreads = (step: number): boolean =>
    gridGuessed(step) && product(choice.threads[step]) > product(steps[step].workgroupSize);
  const indices = facts.indices.filter(here);

  switch (diagnostic.code) {
    case "race":
    case "same-value-race": {
      const sites = [...indices, ...facts.stores.filter(here)];
      // The same element for all invocations is a race in one workgroup already.
      const between = resource !== undefined && indices.some(({ step, index }) => spreads(step) && index.moves);
      return between || indices.some(({ index }) => guessed(index)) || (resource !== undefined && sites.some(led));
    }
    case "out-of-bounds":
      return indices.some((site) => {
        const sizeGuessed = site.count === undefined && !(site.variable && choice.givenSize(site.variable, site.axis));
        return sizeGuessed || guessed(site.index) || led(site) || (site.index.axes > 0 && spreads(site.step));
      });
    case "subgroup-dependent":
      return false;
    default:
      return anyDataGuessed || steps.some((_, step) => spreads(step));
  }
}
