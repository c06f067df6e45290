import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatScalar } from "../src/data/format.ts";
import { load, viewOf } from "../src/data/scalars.ts";
import { rowAt, rowCount, type Table, tablesOf } from "../src/data/tables.ts";
import { count } from "../src/diagnostics/wording.ts";
import type { ResourceView, RunView } from "../src/editor/protocol.ts";
import { roundUp } from "../src/wgsl/data-type.ts";
import { useEditor, useQuery } from "./link.ts";
import { Figure } from "./run.tsx";

const pageRows = 32;

interface Props {
  run: RunView;
  resource: ResourceView;
}

export function Values({ run, resource }: Props): JSX.Element {
  const editor = useEditor();
  const { answer: summary, error } = useQuery(run, resource.id, { kind: "summary", moment: "after" });
  const rounded = (value: number | undefined): string =>
    value === undefined ? "–" : String(Number.isInteger(value) ? value : Number(value.toPrecision(5)));
  return (
    <section class="values" data-resource={resource.variables[0]}>
      <header>
        <h2>{resource.variables.join(", ")}</h2>
        {resource.written && !run.stale && !run.until && (
          <button onClick={() => void editor.saveExpectation(resource.id)}>Save as expectation</button>
        )}
      </header>
      {error && <p class="error">{error}</p>}
      <dl class="figures">
        {resource.written && (
          <Figure name="Changed" value={summary ? `${count(summary.changed)} of ${count(summary.length)}` : "…"} />
        )}
        {(["min", "max", "mean"] as const).map((name) => (
          <Figure name={name} value={summary ? rounded(summary[name]) : "…"} />
        ))}
        {summary && summary.nans + summary.infinities > 0 && (
          <Figure name="NaN, infinite" value={`${count(summary.nans)}, ${count(summary.infinities)}`} />
        )}
      </dl>
      {tablesOf(resource.type!).map((table) => (
        <Page key={table.path} run={run} resource={resource} table={table} />
      ))}
    </section>
  );
}

/** Only the rows on the page are read from the engine. */
function Page({ run, resource, table }: Props & { table: Table }): JSX.Element {
  const [wanted, goTo] = useState(0);
  const total = rowCount(table);
  const first = Math.max(0, Math.min(wanted, total - 1));
  const rows = Array.from({ length: Math.min(pageRows, total - first) }, (_, row) => rowAt(table, first + row));
  const { offset } = rows[0];
  const size =
    Math.min(resource.type!.size, roundUp(16, rows.at(-1)!.offset + table.columns.at(-1)!.offset + 4)) - offset;
  const before = useQuery(run, resource.id, { kind: "bytes", moment: "before", offset, size }).answer;
  const after = useQuery(
    run,
    resource.id,
    resource.written ? { kind: "bytes", moment: "after", offset, size } : undefined,
  ).answer;

  const cells = (start: number, column: Table["columns"][number]): JSX.Element => {
    const [old, now] = [before, after].map(
      (bytes) =>
        bytes && formatScalar(load[column.scalar](viewOf(bytes), start - offset + column.offset), column.scalar),
    );
    return (
      <>
        <td class="before">{old}</td>
        {resource.written && <td class={old === now ? "after" : "after changed"}>{now}</td>}
      </>
    );
  };
  const moments = resource.written ? ["before", "after"] : ["value"];
  const single = table.axes.length === 0;
  const columns = single ? table.columns.slice(0, 1) : table.columns;
  return (
    <>
      {total > pageRows && (
        <nav aria-label="Pages">
          <button disabled={first === 0} onClick={() => goTo(first - pageRows)}>
            Previous
          </button>
          <input
            type="number"
            aria-label="First index"
            min={0}
            max={total - 1}
            value={first}
            onChange={(event) => goTo(Math.floor(event.currentTarget.valueAsNumber) || 0)}
          />
          <button disabled={first + pageRows >= total} onClick={() => goTo(first + pageRows)}>
            Next
          </button>
          <span class="muted">of {count(total)}</span>
        </nav>
      )}
      <div class="scrolls">
        <table class="numbers" aria-label={`${resource.variables[0]}${table.path}`}>
          <thead>
            <tr>
              <th>{table.path}</th>
              {columns.flatMap(({ path }) =>
                moments.map((moment) => (
                  <th>{single ? moment : `${path.replace(/^\./, "")} ${moment === "value" && path ? "" : moment}`}</th>
                )),
              )}
            </tr>
          </thead>
          <tbody>
            {single
              ? table.columns.map((column) => (
                  <tr>
                    <th>{column.path.replace(/^\./, "")}</th>
                    {cells(offset, column)}
                  </tr>
                ))
              : rows.map((row) => (
                  <tr>
                    <th>{row.indices.join(", ")}</th>
                    {columns.map((column) => cells(row.offset, column))}
                  </tr>
                ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
