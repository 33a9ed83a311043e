import { maskValues, secretScalars } from '../../diagnostics/text/secret-values';
import { maskSecrets } from '../../diagnostics/text/secrets';
import type { Schema } from '../../model/target/schema';
import type { YamlDocument, YamlNode } from '../../yaml/tree';
import { spellingOf } from '../../yaml/value';
import { merged } from './merged-schema';

/** What helm-docs and Bitnami's generator want in front of a description. */
const DOC_MARKER = /^(--(\s+|$)|@param\s+\S+\s*)/;

/** A values.yaml as a schema: each value is its key's default, and the comment above the key is its description. */
export function schemaOfDefaults({ root, text }: YamlDocument): Schema | undefined {
  const secrets = new Set(secretScalars(root));
  const passwords = [...secrets].map((node) => spellingOf(node) ?? '');
  const schemaOf = (node: YamlNode, isInList: boolean, comment?: string): Schema => ({
    type: typeOf(node),
    description: comment && maskSecrets(maskValues(comment, passwords)),
    // Helm replaces a list whole, so nothing in an item is a default. A map's keys have defaults of their own.
    default: isInList || (node.type === 'map' && node.entries.length > 0) ? undefined : masked(node, secrets),
    get properties() {
      if (node.type !== 'map' || node.entries.length === 0) return undefined;
      return Object.fromEntries(
        node.entries.map(({ key, keySpan, value }) => [
          key,
          schemaOf(value, isInList, commentAbove(text, keySpan.start)),
        ]),
      );
    },
    get items() {
      return node.type === 'list' ? merged(node.items.map((item) => schemaOf(item, true))) : undefined;
    },
  });
  return root && schemaOf(root, false);
}

/** The node as JSON, without these scalars or any other credential. */
export function masked(node: YamlNode, secrets: ReadonlySet<YamlNode>): unknown {
  if (secrets.has(node)) return '[masked]';
  if (node.type === 'list') return node.items.map((item) => masked(item, secrets));
  if (node.type === 'map')
    return Object.fromEntries(node.entries.map(({ key, value }) => [key, masked(value, secrets)]));
  const value = node.type === 'scalar' ? node.value : node.source;
  return typeof value === 'string' ? maskSecrets(value) : value;
}

function typeOf(node: YamlNode): string | undefined {
  if (node.type !== 'scalar') return { map: 'object', list: 'array', unknown: undefined }[node.type];
  if (node.value === null) return undefined;
  return Number.isInteger(node.value) ? 'integer' : typeof node.value;
}

/** Only comments at the key's own indentation count. Deeper ones are examples for the key before it. */
function commentAbove(text: string, keyStart: number): string | undefined {
  const startOfLine = (offset: number): number => (offset > 0 ? text.lastIndexOf('\n', offset - 1) + 1 : 0);
  let start = startOfLine(keyStart);
  const indent = text.slice(start, keyStart);
  const lines: string[] = [];
  while (start > 0) {
    const line = text.slice(startOfLine(start - 1), start);
    if (!line.startsWith(`${indent}#`)) break;
    start -= line.length;
    const words = line.trim().replace(/^#+ ?/, '');
    const marker = DOC_MARKER.exec(words)?.[0];
    if (marker !== undefined || !words.startsWith('@')) lines.unshift(words.slice(marker?.length));
    if (marker !== undefined) break;
  }
  return lines.join('\n').trim() || undefined;
}
