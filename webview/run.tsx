import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { bytes, count, duration } from "../src/diagnostics/wording.ts";
import type { RunView, ShaderView } from "../src/editor/protocol.ts";
import { useEditor } from "./link.ts";
import { Message, SourceLink } from "./text.tsx";

export function RunBar({ shader, run, trusted }: { shader: ShaderView; run?: RunView; trusted: boolean }): JSX.Element {
  const editor = useEditor();
  const [picked, pick] = useState<{ name: string; after?: string }>();
  const name =
    [picked?.after === run?.name ? picked?.name : undefined, run?.name].find((wanted) =>
      shader.cases.includes(wanted!),
    ) ?? shader.cases[0];
  return (
    <>
      <header>
        <h1>{shader.name}</h1>
        {shader.cases.length > 1 && (
          <select
            aria-label="Case"
            value={name}
            onChange={(event) => pick({ name: event.currentTarget.value, after: run?.name })}
          >
            {shader.cases.map((option) => (
              <option value={option}>{option}</option>
            ))}
          </select>
        )}
        {run?.status === "running" ? (
          <button onClick={() => void editor.cancel()}>Cancel</button>
        ) : (
          <button
            class="primary"
            disabled={!trusted || shader.cases.length === 0}
            onClick={() => void editor.run(name)}
          >
            Run
          </button>
        )}
      </header>
      {shader.cases.length === 0 && (
        <p class="note">This file has no compute entry point, so there is nothing to run.</p>
      )}
      {!trusted && <p class="note">Nothing runs in an untrusted workspace. Trust this one to run its shaders.</p>}
    </>
  );
}

const engines = { webview: "in this webview", native: "through Dawn", cpu: "" };

export function RunStatus({ run }: { run: RunView }): JSX.Element {
  const editor = useEditor();
  const { status, progress, statistics, adapter, engine, diagnostics, expectations, checked } = run;
  if (status === "running") {
    const label =
      progress?.phase === "compiling"
        ? `Compiling pipelines: ${progress.done} of ${progress.total}`
        : `Running ${run.name}`;
    return (
      <section class="status" role="status" data-status={status}>
        {label} {progress?.done ? <progress value={progress.done} max={progress.total} /> : <progress />}
      </section>
    );
  }
  const ok = status === "finished" && !diagnostics.some(({ severity }) => severity === "error");
  const headline = {
    finished: ok ? "Finished" : "Finished with errors",
    failed: "Failed, so there are no results",
    cancelled: "Cancelled, so there are no results",
  }[status];
  return (
    <section class="status" data-status={status} data-engine={engine}>
      <p role="status">
        <strong class={ok ? "ok" : status === "cancelled" ? "" : "error"}>{headline}</strong>
        {adapter &&
          engine &&
          ` · ${adapter.name}${adapter.software && engine !== "cpu" ? " (software)" : ""} ${engines[engine]}`}
        {expectations.total > 0 && ` · ${expectations.passed} of ${expectations.total} expectations hold`}
        {run.stale && <span class="badge">stale: the file has changed</span>}
      </p>
      {statistics && (
        <dl class="figures">
          <Figure name="Compile" value={statistics.compileMs > 0 ? duration(statistics.compileMs) : "cached"} />
          <Figure name={statistics.clock === "wall" ? "Run (wall time)" : "Run"} value={duration(statistics.runMs)} />
          <Figure name="Peak memory" value={bytes(statistics.peakMemory)} />
          {engine !== "cpu" && <Figure name="Submissions" value={count(statistics.submissions)} />}
        </dl>
      )}
      <ul class="diagnostics">
        {diagnostics.map(({ severity, code, message, place }) => (
          <li class={severity}>
            <SourceLink place={place} /> <span class={`tag ${severity}`}>{code}</span> <Message text={message} />{" "}
            {code === "endless-loop" && status === "failed" && (
              <button onClick={() => void editor.run(run.name, { longer: true })}>Run longer</button>
            )}
          </li>
        ))}
      </ul>
      {checked && (
        <p class="muted checked">
          {checked === "running" ? "Checking for races and accesses out of bounds…" : checked}
        </p>
      )}
    </section>
  );
}

export function Figure({ name, value }: { name: string; value: string }): JSX.Element {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{value}</dd>
    </div>
  );
}

export function Steps({ run }: { run: RunView }): JSX.Element {
  const editor = useEditor();
  const reached = run.until?.steps ?? run.steps.length;
  return (
    <section>
      <h2>Steps</h2>
      <ol class="steps">
        {run.steps.map(({ label, passes, failed }, index) => (
          <li>
            <button
              class={failed ? "error" : ""}
              aria-pressed={index + 1 === reached}
              title={`Run up to this step${failed ? ", which failed" : ""}`}
              onClick={() =>
                void editor.run(run.name, index + 1 < run.steps.length ? { until: { steps: index + 1 } } : {})
              }
            >
              {index + 1}. {label}
              {passes > 1 && ` × ${count(passes)}`}
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
}

export function Guesses({ run }: { run: RunView }): JSX.Element {
  const editor = useEditor();
  return (
    <section class="guesses">
      <header>
        <h2>Guessed inputs</h2>
        <button title="Write them into the file as //@ lines" onClick={() => void editor.pinInputs()}>
          Pin inputs
        </button>
      </header>
      <ul>
        {run.guesses.map(({ text, reasons }) => (
          <li>
            <code>{text}</code>
            {reasons.map(({ message, place }) => (
              <div class="muted">
                <Message text={message} /> (<SourceLink place={place} />)
              </div>
            ))}
          </li>
        ))}
      </ul>
    </section>
  );
}
