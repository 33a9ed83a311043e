/** The user's files, by URI. The server overlays the disk with unsaved buffers; tests hand in a map. */
export interface Files {
  /** The folders that `list` covers. */
  readonly roots: readonly string[];
  /** The files below the roots that have one of these extensions (without the dot), less what git ignores. */
  list(extensions: readonly string[]): Promise<readonly string[]>;
  /**
   * Any file, below a root or not, without its byte-order mark. Undefined if it is missing, unreadable or too large.
   */
  read(uri: string): Promise<string | undefined>;
  /** Whether a file or a folder is there, readable or not. */
  exists(uri: string): Promise<boolean>;
  /** Whether `read` gives another text than the disk has. */
  isUnsaved?(uri: string): Promise<boolean>;
}

export const MANIFEST_EXTENSIONS = ['yaml', 'yml', 'json'];
