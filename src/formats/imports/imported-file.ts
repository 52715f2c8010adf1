/** The names of the files and folders that are never read. */
export const IGNORED = /^(\.|node_modules$|__MACOSX$)/;

/** A file on disk or in an archive. */
export interface ImportedFile {
  /** The name that errors and receipts show. */
  name: string;
  /** An absolute path, so that it is the same wherever the import is run from. */
  id: string;
  modified: Date;
  bytes(): AsyncIterable<Buffer>;
}
