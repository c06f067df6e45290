import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Answer, Queries, Query } from "../src/data/query.ts";
import { messageOf } from "../src/diagnostics/wording.ts";
import type { RunView } from "../src/editor/protocol.ts";
import type { Connection } from "./connection.ts";

export const Link = createContext<Connection>(undefined!);

export function useEditor(): Connection["editor"] {
  return useContext(Link).editor;
}

/** Asks the engine that holds a run's results. Until it has answered this very question, there is no answer. */
export function useQuery<Kind extends keyof Queries>(
  run: RunView,
  resource: number,
  query: (Query<Kind> & { kind: Kind }) | undefined,
): { answer?: Answer<Kind>; error?: string } {
  const link = useContext(Link);
  const key = JSON.stringify([run.job, resource, query]);
  const [state, setState] = useState<{ key: string; answer?: Answer<Kind>; error?: string }>();
  useEffect(() => {
    let wanted = query !== undefined && run.job !== undefined;
    if (wanted) {
      link.query(run, resource, query!).then(
        (answer) => wanted && setState({ key, answer }),
        (thrown: unknown) => wanted && setState({ key, error: messageOf(thrown) }),
      );
    }
    return () => void (wanted = false);
  }, [key]);
  return state?.key === key ? state : {};
}
