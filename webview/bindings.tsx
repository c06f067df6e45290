import type { JSX } from "preact";
import { elementsOf } from "../src/data/elements.ts";
import { bytes, count } from "../src/diagnostics/wording.ts";
import type { BindingView, ResourceView, RunView, ShaderView } from "../src/editor/protocol.ts";
import { runtimeArray } from "../src/wgsl/data-type.ts";
import { SourceLink } from "./text.tsx";

interface Props {
  shader: ShaderView;
  run?: RunView;
  selected?: string;
  onSelect: (name: string) => void;
}

export function Bindings({ shader, run, selected, onSelect }: Props): JSX.Element {
  const ran = shader.entryPoints.filter(({ name }) => run?.entries.includes(name));
  const entries = ran.length > 0 ? ran : shader.entryPoints;
  return (
    <section class="scrolls">
      <table class="bindings" aria-label="Bindings">
        <thead>
          <tr>
            <th title="Group and binding">Slot</th>
            <th>Binding</th>
            <th>Size</th>
            <th>Declared</th>
            {entries.map(({ name, place, workgroupSize, workgroupMemory }) => (
              <th>
                <SourceLink place={place}>{name}</SourceLink>
                <div class="muted" title="Workgroup size and memory">
                  {workgroupSize.map((size) => size ?? "?").join("×")}
                  {workgroupMemory ? `, ${bytes(workgroupMemory)}` : ""}
                </div>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shader.bindings.map((binding) => {
            const { name, slot, typeName, space, mode, place, uses } = binding;
            const resource = run?.resources.find(({ variables }) => variables.includes(name));
            const hasValues = resource?.type && run?.job !== undefined;
            return (
              <tr
                data-binding={name}
                aria-selected={hasValues && resource.variables[0] === selected}
                onClick={() => onSelect(name)}
              >
                <td>
                  <SourceLink place={place}>{slot ? `${slot.group}:${slot.binding}` : "–"}</SourceLink>
                </td>
                <td>
                  {hasValues ? (
                    <button class="link name" title="Show its values">
                      {name}
                    </button>
                  ) : (
                    <span class="name">{name}</span>
                  )}
                  <div class="muted type">{typeName}</div>
                </td>
                <td>{sizeOf(binding, resource)}</td>
                <td>{mode ?? (space === "handle" ? "read" : space)}</td>
                {entries.map((entry) => {
                  const use = uses.find((candidate) => candidate.entry === entry.name);
                  return <td class={use?.writes ? "writes" : use ? "" : "muted"}>{use?.access ?? "not bound"}</td>;
                })}
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}

function sizeOf({ layout }: BindingView, resource: ResourceView | undefined): JSX.Element | string {
  if (!resource) return layout ? `${runtimeArray(layout) ? "≥ " : ""}${bytes(layout.size)}` : "";
  if (!resource.type) return resource.format ?? "";
  const length = elementsOf(resource.type).array.count;
  const elements = resource.shape?.join(" × ") ?? (length > 1 ? `${count(length)} elements` : "");
  return (
    <>
      {bytes(resource.size)}
      <div class="muted">{[elements, resource.format].filter(Boolean).join(" ")}</div>
    </>
  );
}
