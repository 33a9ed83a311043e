import { secretScalars } from '../../diagnostics/text/secret-values';
import type { Finding } from '../../model/finding';
import { firstEndingAfter, Lines, type Span } from '../../yaml/text';
import type { YamlFile } from '../../yaml/tree';

/** Gives the line on which a finding starts, unless that line may show a secret. */
export function excerptsOf(text: string, { documents }: YamlFile): (finding: Finding) => string | undefined {
  const lines = new Lines(text);
  const secrets: Span[] = documents
    .flatMap(({ document, offset }) =>
      secretScalars(document.root).map(({ span }) => ({ start: offset + span.start, end: offset + span.end })),
    )
    .sort((a, b) => a.end - b.end);
  return ({ range, object, code }) => {
    // Any line of a Secret may hold its data, and so may any value that lands in one.
    if (!range || object?.kind === 'Secret' || (code === 'yaml-syntax' && /\bkind"?: *["']?Secret\b/.test(text)))
      return undefined;
    const line = lines.textOf(range.start.line);
    const start = lines.offsetAt({ line: range.start.line, character: 0 });
    const next = secrets[firstEndingAfter(secrets, start)];
    return next && next.start < start + line.length ? undefined : line;
  };
}
