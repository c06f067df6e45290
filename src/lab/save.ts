import type { DataFormat } from "../data/files/write.ts";
import type { Moment } from "../data/query.ts";
import type { ResourceId } from "../plan/plan.ts";
import { formatOf } from "../plan/texture-storage.ts";
import type { Data } from "./result.ts";

/** A resource as a file's contents. Rejects with a message for the user if the format cannot hold it. */
export async function encodeResource(
  data: Data,
  id: ResourceId,
  moment: Moment,
  format: DataFormat,
  shape = data.resource(id).shape,
): Promise<Uint8Array> {
  const { writeDataFile } = await import("../data/files/write.ts");
  const resource = data.resource(id);
  const texture = resource.kind === "texture" ? formatOf(resource) : undefined;
  return writeDataFile(format, {
    type: resource.type,
    bytes: await data.bytes(id, moment),
    shape,
    texture,
  });
}

/** A title as a file name that is valid everywhere and cannot leave its folder. */
export function fileNameFor(title: string): string {
  return (
    title
      .replace(/[^\p{L}\p{N}_-]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 80) || "case"
  );
}
