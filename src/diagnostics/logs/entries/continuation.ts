import { EXCEPTION } from './level';

/** Which kind of line can continue an entry, given its lines so far. */
export type Expecting =
  /** The exception that a logger's line has just reported. */
  | 'exception'
  /** Python's frames, and then the exception. */
  | 'traceback'
  /** Any line without a logger's header, because the line before ended with a colon. */
  | 'text'
  /** Only a stack frame, an indented line or a known continuation such as `Caused by:`. */
  | 'detail';

/** A stack frame belongs to its entry, but is not classified: it holds only the names of functions and files. */
export type Part = 'frame' | 'message';

const FRAME = new RegExp(
  `^(?:${[
    // Go
    /goroutine \d{1,12} .{0,200}\]:$|created by \S|\S{1,400}\.(?:go|s):\d{1,7}(?: \+0x.{1,100})?$|exit status \d/,
    /[\w./%-]{1,300}\.[\w(][^\s:]{0,300}(?:\([^:]{0,400}\))?$|panic\(/,
    // Java and Node
    /at [\w$<].{0,400}[)\]\d]$|\.\.\. \d{1,6} (?:more|common frames)/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
);

const CONTINUATION = new RegExp(
  `^(?:${[
    /\[signal SIG|[Cc]aused by: |Suppressed: /,
    /During handling of the above|The above exception was|Reason: |HTTP response (?:headers|body): /,
    // The rules of a refused escalation, and the advice of kubectl and Helm
    /\{(?:APIGroups|NonResourceURLs):|ensure CRDs are installed first\]?$|from server for: |Resource: "|Name: "|for: "|to:$/,
    // Ansible's debug output
    /(?:MSG|STDOUT|STDERR|MODULE_STDERR):$/,
    /[\]})]{1,3},?$|\* |[│╵]/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
);

const TRACEBACK = 'Traceback (most recent call last):';

/** How a line with no header continues the entry above it. Undefined if it starts a new entry. */
export function partOf(line: string, indented: boolean, expecting: Expecting): Part | undefined {
  if (expecting === 'traceback') return indented ? 'frame' : 'message';
  if (line === TRACEBACK) return expecting === 'detail' ? undefined : 'frame';
  if (EXCEPTION.test(line)) return indented || expecting !== 'detail' ? 'message' : undefined;
  if (FRAME.test(line)) return 'frame';
  if (indented || CONTINUATION.test(line)) return 'message';
  return expecting === 'text' && !/^(?:[Ee]rror\b|panic: |[$#] |\d{4}[/-])/.test(line) ? 'message' : undefined;
}

export function expectingAfter(line: string, part: Part, before: Expecting): Expecting {
  if (line === TRACEBACK) return 'traceback';
  if (part === 'frame') return before === 'traceback' ? before : 'detail';
  if (line.endsWith(':')) return 'text';
  return before === 'text' && !CONTINUATION.test(line) ? before : 'detail';
}
