import type { Range, TextEdit } from '../yaml/text';
import type { Path } from '../yaml/tree';
import type { Change, Expression } from './change';

/** The way back from an object to the user's files. Each kind of source has its own. */
export interface Origin {
  /**
   * Where the path is written or, if it is not, the deepest part of it that is. Without `on`, that is what to
   * underline: a value on one line, and the key of anything larger. Undefined if no file holds it.
   */
  locate(path: Path, on?: Part): Location | undefined;
  /** The edits that make all of the changes. Undefined if one cannot be written without changing something else. */
  edit(changes: readonly Change[]): FileEdit[] | undefined;
  /** The string at the path as the files spell it, before any prefix or expression is applied. */
  spellingAt(path: Path): string | Expression | undefined;
}

/** Of an entry in a map. */
export type Part = 'key' | 'value';

export interface Location {
  readonly uri: string;
  /** The file as a message names it. */
  readonly file: string;
  readonly range: Range;
}

export type FileEdit = Location & TextEdit;
