// Helm prints `1.10` as 1.1 and `10000000` as 1e+07, so quotes in the template alone would ship another text.
import type { Change } from '../../../model/change';
import type { FileEdit } from '../../../model/origin';
import { nodeAt, stringAt, type YamlNode } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';
import type { TextOrigin } from '../../plain/text-origin';
import { type Cause, editThrough } from '../../render/cause';
import type { SourceTexts } from '../../render/source-texts';
import type { ChartFiles } from '../chart/chart';
import type { Lead } from './lead';
import type { Suspect } from './suppliers';

export const RESPELT = 'helm does not print it as it is written, so both the value and the template need quotes.';
/** From here on, Go prints a number of a values file with an exponent. */
const LEAST_WITH_EXPONENT = 1e6;

/** The values files that lie in the chart. A change to a template reaches them all. */
export async function valuesFilesOf({ top, uris }: ChartFiles, texts: SourceTexts): Promise<TextOrigin[]> {
  const own = uris.filter((uri) => /^\/(values[^/]*|ci\/[^/]+)\.ya?ml$/.test(uri.slice(top.folder.length)));
  return (await Promise.all(own.map((uri) => texts.read(uri)))).flatMap((file) => file?.origins ?? []);
}

/** The template's cause, with a fix that quotes the value too where that is needed, or with none that is wrong. */
export function keepingSpelling(
  inTemplate: Cause,
  lead: Lead,
  supplier: Suspect | undefined,
  valuesFiles: readonly TextOrigin[],
): Cause {
  if (!lead.needsQuotes || supplier?.relation !== 'whole') return inTemplate;
  const { layer, path, node } = supplier;
  const isRespelt = stringAt(node) === undefined && spellingOf(node) !== spellingOf(lead.node);
  const edit = (changes: readonly Change[]): FileEdit[] | undefined => {
    const ofTemplate = inTemplate.edit?.(changes);
    if (changes[0]?.op !== 'quote') return ofTemplate;
    const others = valuesFiles.filter(({ placed }) => placed.source.uri !== layer.origin?.placed.source.uri);
    if (others.some(({ root }) => isSpoiltByQuote(nodeAt(root, ...path)))) return undefined;
    if (!isRespelt) return ofTemplate;
    const ofValue = layer.origin && editThrough(layer.origin, changes, () => path.slice(layer.mount.length));
    return ofTemplate && ofValue && [...ofTemplate, ...ofValue];
  };
  return { ...inTemplate, note: inTemplate.note ?? (isRespelt ? RESPELT : undefined), edit };
}

/** It would be respelt, or it brings quotes of its own, which would become part of the text. */
function isSpoiltByQuote(node: YamlNode | undefined): boolean {
  if (node?.type !== 'scalar' || node.value === null) return false;
  const { value } = node;
  if (typeof value === 'string') return /^(["']).*\1$/.test(value);
  return String(value) !== spellingOf(node) || Math.abs(Number(value)) >= LEAST_WITH_EXPONENT;
}
