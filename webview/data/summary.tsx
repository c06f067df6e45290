import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { elementsOf } from "../../src/data/elements.ts";
import { tablesOf } from "../../src/data/tables.ts";
import { isInteger } from "../../src/data/views/bits.ts";
import { bytes, count } from "../../src/diagnostics/wording.ts";
import { Figure } from "../controls.tsx";
import { Link, useAnswer } from "../link.ts";
import { rounded, type Subject } from "./subject.ts";

export function Summary({ subject }: { subject: Subject }): JSX.Element {
  const link = useContext(Link);
  const { resource, sides, comparing, version, ask } = subject;
  const { value, busy } = useAnswer(comparing, version, async () => {
    // It reads all of the resource, so the view's own questions go first.
    await new Promise((resolve) => setTimeout(resolve));
    await link.idle();
    return ask("after", "summary", {});
  });
  const { array, header } = elementsOf(resource.type!);
  const shape = resource.shape && resource.shape.length > 1 ? resource.shape : [array.count];
  const what = resource.format ?? (header || resource.type!.kind === "array" ? array.element.name : undefined);
  const floats = tablesOf(resource.type!).some(({ columns }) => columns.some(({ scalar }) => !isInteger(scalar)));
  const figure = (name: string, text: string | undefined, kind?: string): JSX.Element => (
    <Figure name={name} value={text ?? "…"} class={kind} />
  );
  return (
    <dl class="figures summary" aria-label="Summary" aria-busy={busy}>
      <div class="type" title={`${resource.type!.name}, ${bytes(resource.size)}`}>
        {what ? `${shape.map(count).join(" × ")} ${what}` : resource.type!.name}
      </div>
      {sides.includes("before") &&
        figure(comparing ? "differ" : "changed", value && `${count(value.changed)} of ${count(value.length)}`)}
      {(["min", "max", "mean"] as const).map((name) => figure(name, value && rounded(value[name])))}
      {figure("zeros", value && count(value.zeros))}
      {floats && figure("NaN", value && count(value.nans), value?.nans ? "alarming" : undefined)}
      {floats && figure("∞", value && count(value.infinities), value?.infinities ? "alarming" : undefined)}
    </dl>
  );
}
