import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { View } from "../src/editor/protocol.ts";
import { Bindings } from "./bindings.tsx";
import { Guesses, RunBar, RunStatus, Steps } from "./run.tsx";
import { Values } from "./values.tsx";

export function App({ shader, run, trusted }: View): JSX.Element {
  const [picked, pick] = useState<string>();
  if (!shader) return <p class="empty">Open a WGSL file, then click Run above one of its compute entry points.</p>;
  const withData = run?.resources.filter(({ type }) => type) ?? [];
  const shown =
    withData.find(({ variables }) => variables.includes(picked ?? "")) ??
    withData.find(({ written }) => written) ??
    withData.at(0);
  return (
    <>
      <RunBar key={shader.uri} shader={shader} run={run} trusted={trusted} />
      {shader.outdated && <p class="note">The file has syntax errors. This is about its last version without any.</p>}
      {run && <RunStatus run={run} />}
      <Bindings shader={shader} run={run} selected={shown?.variables[0]} onSelect={pick} />
      {run && run.steps.length > 1 && <Steps run={run} />}
      {run?.job !== undefined && shown && (
        <Values key={`${shader.uri} ${shown.variables[0]}`} run={run} resource={shown} />
      )}
      {run && run.guesses.length > 0 && <Guesses run={run} />}
    </>
  );
}
