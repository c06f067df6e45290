/** A file that cannot be read or written as asked. The message is for the user, and leaves the file's name to the caller. */
export class DataFileError extends Error {
  override readonly name = "DataFileError";
}

/** A piece of the file as code in a message, cut short and without control characters. */
export function quoted(text: string): string {
  return `\`${text.slice(0, 40).replace(/\p{Cc}/gu, "\ufffd")}${text.length > 40 ? "…" : ""}\``;
}
