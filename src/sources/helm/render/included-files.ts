// A template may print a manifest that lies elsewhere in the chart, with `.Files.Get`. Its faults are that file's.
import { nodeAt, stringAt, textAt } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';
import { resolveIn } from '../../files/uris';
import type { TextOrigin } from '../../plain/text-origin';
import { type Cause, editThrough } from '../../render/cause';
import type { SourceText, SourceTexts } from '../../render/source-texts';
import type { ChartFiles } from '../chart/chart';
import { couldPrint, patternOfLine } from '../chart/outline';
import type { Lead } from './lead';

/** The path, up to its first wildcard. */
const NAMED_FILE = /\.Files\.(?:Get|Glob)\s+"([^"*?[{]*)(.)/g;

/** The documents of the YAML files that each of the leads' templates names. */
export async function includedDocuments(
  leads: readonly Lead[],
  { uris }: ChartFiles,
  texts: SourceTexts,
): Promise<Map<SourceText | undefined, TextOrigin[]>> {
  const found = new Map<SourceText | undefined, TextOrigin[]>();
  for (const { template, chart, lines } of leads) {
    if (!template || lines.length > 0 || found.has(template)) continue;
    const named = [...template.text.matchAll(NAMED_FILE)].flatMap(([, path = '', next]) => {
      const start = resolveIn(chart.folder, path);
      return uris.filter((uri) => (next === '"' ? uri === start : uri.startsWith(start) && /\.ya?ml$/.test(uri)));
    });
    const files = await Promise.all([...new Set(named)].map((uri) => texts.read(uri)));
    found.set(
      template,
      files.flatMap((file) => file?.origins ?? []),
    );
  }
  return found;
}

/** Undefined unless just one of the documents could print the object, and it has the fault in so many words. */
export function includedCause(lead: Lead, documents: readonly TextOrigin[] = []): Cause | undefined {
  const { root, path, node, on, isKey, lines } = lead;
  const couldBe = (origin: TextOrigin): boolean =>
    [['kind'], ['metadata', 'name']].every((at) =>
      couldPrint(patternOfLine(textAt(origin.root, ...at) ?? ''), textAt(root, ...at) ?? ''),
    );
  const [origin, rival] = lines.length > 0 ? [] : documents.filter(couldBe);
  const written = nodeAt(origin?.root, ...path);
  if (!origin || rival || !written) return undefined;
  if (!isKey && (written.type !== node.type || spellingOf(written) !== spellingOf(node))) return undefined;
  return {
    location: origin.locate(path, on),
    spelling: stringAt(written),
    edit: (changes) => editThrough(origin, changes, (one) => one),
  };
}
