import stringWidth from 'string-width';
import { secretSpans } from '../../diagnostics/text/secret-spans';
import { maskSecrets } from '../../diagnostics/text/secrets';
import type { Finding } from '../../model/finding';
import { firstIndexWhere, Lines, shifted, type Span } from '../../yaml/text';
import type { YamlFile } from '../../yaml/tree';
import { printable } from '../io/terminal';

const WIDTH = 140;

/** The part of a finding's first line that lies around it. */
export interface Excerpt {
  readonly text: string;
  /** The columns of the terminal to underline. Absent where masking has moved it. */
  readonly mark?: Span;
}

interface ShownLine {
  readonly masked: string;
  /** How much of its start the masking has left as it is. */
  readonly unmoved: number;
}

/** Gives no excerpt of a line that may show a secret. */
export function excerptsOf(text: string, { documents }: YamlFile): (finding: Finding) => Excerpt | undefined {
  const lines = new Lines(text);
  const hidden = documents
    .flatMap(({ document, offset }) => shifted(secretSpans(document), offset))
    .map((span) => ({ first: lines.positionAt(span.start).line, last: lines.positionAt(span.end).line }))
    .sort((a, b) => a.first - b.first);
  // Spans lie within one another, so each is extended to the furthest end before it.
  for (const [index, run] of hidden.entries()) run.last = Math.max(run.last, hidden[index - 1]?.last ?? 0);
  // One line of JSON can have thousands of findings.
  const shown = new Map<number, ShownLine>();

  const isTemplate = documents.some(({ document }) => document.templated);

  return ({ code, range, object, rendering, related }) => {
    // A value that lands in a Secret may be written anywhere, and where one breaks the output, its place is unknown.
    const breaksOutput = code === 'render-failed' && rendering && related?.length && !isTemplate;
    if (!range || object?.kind === 'Secret' || breaksOutput) return undefined;
    const { start, end } = range;
    const run = hidden[firstIndexWhere(hidden, ({ last }) => last >= start.line)];
    if (run && run.first <= start.line) return undefined;
    const line = shown.get(start.line) ?? shownLine(lines.textOf(start.line));
    shown.set(start.line, line);
    return excerptOf(line, { start: start.character, end: end.line === start.line ? end.character : Infinity });
  };
}

function shownLine(line: string): ShownLine {
  const masked = maskSecrets(line);
  let unmoved = 0;
  while (unmoved < line.length && line[unmoved] === masked[unmoved]) unmoved++;
  return { masked, unmoved };
}

function excerptOf({ masked, unmoved }: ShownLine, { start, end }: Span): Excerpt | undefined {
  const from = start < WIDTH / 2 ? 0 : start - WIDTH / 4;
  const text = masked.slice(from, from + WIDTH);
  const columnOf = (character: number): number => stringWidth(printable(text.slice(0, character - from)));
  if (start <= unmoved) return { text, mark: { start: columnOf(start), end: columnOf(end) } };
  return from <= unmoved ? { text } : undefined;
}
