// The file that `kube-triage snapshot` writes.
import { idOf } from '../../../model/id';
import { formatStoredJson, parseStoredJson, type StoredFormat } from '../../../model/stored/stored-json';
import { asObject } from '../../../model/target/json';
import { findMismatch } from '../../client/answer-shape';
import type { CatalogData } from './catalog-data';

export const SNAPSHOT_FORMAT: StoredFormat = {
  kubeTriage: 'snapshot',
  formatVersion: 1,
  command: 'kube-triage snapshot',
};

const NAMES = ['string'] as const;
const SHAPE = {
  'serverVersion?': 'string',
  kinds: [
    {
      ...({ apiVersion: 'string', group: 'string', kind: 'string', resource: 'string' } as const),
      ...{ verbs: NAMES, subresources: NAMES, shortNames: NAMES },
    },
  ],
  unknown: NAMES,
  definitions: [{ group: 'string', kind: 'string', resource: 'string', versions: [{ name: 'string' }] }],
  deprecations: {},
  openApiVersion: 'number',
  schemas: {},
  ownSchemas: {},
} as const;

/** The same text for the same data. The digest is of the content, so it outlasts a formatter and other line ends. */
export function formatSnapshot(data: CatalogData): Promise<string> {
  const content = withSortedKeys(data) as object;
  return formatStoredJson(SNAPSHOT_FORMAT, { digest: idOf(content), ...content });
}

export async function parseSnapshot(file: string, text: string): Promise<CatalogData> {
  const stored = await parseStoredJson(SNAPSHOT_FORMAT, file, text);
  const { digest, ...content } = stored.content;
  const mismatch = findMismatch(content, SHAPE);
  if (mismatch) throw await stored.damaged(mismatch, /^\w+/.exec(mismatch)?.[0] ?? '');
  // A schema that a merge has cut short is still JSON, and would pass what the cluster refuses.
  if (digest !== idOf(content)) throw await stored.damaged('its content does not match its digest', 'digest');
  return content as unknown as CatalogData;
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  const object = asObject(value);
  if (!object) return value;
  return Object.fromEntries(
    Object.keys(object)
      .sort()
      .map((key) => [key, withSortedKeys(object[key])]),
  );
}
