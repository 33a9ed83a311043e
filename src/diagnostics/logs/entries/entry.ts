import type { Position } from '../../../yaml/text';
import type { Header, Level } from './level';

/** One thing that a program said, in one line or many. */
export interface Entry {
  /** Without prefixes, colour and stack frames. */
  message: string;
  /** The beginning of the entry as it is shown, stack frames included. */
  sample: string;
  /** Its first line, with the prefix, which can hold the time. */
  readonly firstLine: string;
  readonly header: Header | undefined;
  readonly level: Level | undefined;
  /** It is a row of a table or a condition. One that is `vague` says only that something is not ready. */
  readonly status?: 'explained' | 'vague';
  /** It reads like a complaint, though nothing marks it as one. */
  readonly isDoubtful?: boolean;
  readonly start: Position;
  end: Position;
  /** The message was cut off at `MAX_LENGTH`. */
  cut: boolean;
}
