import type { Client } from "../../plan/engine.ts";
import { type Channel, connect, type Peer } from "../../rpc.ts";

/** A process, thread or webview that an engine lives in. */
export interface Process extends Channel {
  /** Absent where it cannot be stopped in the middle of a kernel. */
  kill?: () => void;
}

/** Starts a place for an engine, which calls `ended` with a sentence if it goes away. Throws if it cannot start. */
export type Launcher = (ended: (reason: string) => void) => Process;

/** One life of an engine: its results go with it. */
export interface Link<Service extends object> {
  service: Peer<Service>;
  /** Rejects every call that is waiting, with this reason. */
  close(reason: string): void;
  killable: boolean;
}

/** Starts an engine when it is first needed, and again after it has died. */
export class Host<Service extends object> {
  private link?: Link<Service>;

  constructor(
    private readonly launch: Launcher,
    private readonly client: Client,
  ) {}

  get isOpen(): boolean {
    return this.link !== undefined;
  }

  open(): Link<Service> {
    if (this.link) return this.link;
    const close = (reason: string): void => {
      if (this.link === link) this.link = undefined;
      service.$close(new Error(reason));
      process.kill?.();
    };
    const process = this.launch(close);
    const service = connect<Service>(process, this.client);
    const link = { service, close, killable: process.kill !== undefined };
    return (this.link = link);
  }

  close(): void {
    this.link?.close("The engine was shut down.");
  }
}
