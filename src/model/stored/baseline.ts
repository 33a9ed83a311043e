// The findings that a team has accepted, so that only new ones fail.
import { asObject } from '../target/linked-schema';
import { formatStoredJson, parseStoredJson, type StoredFormat } from './stored-json';

const FORMAT: StoredFormat = {
  kubeTriage: 'baseline',
  formatVersion: 1,
  command: 'kube-triage check --write-baseline',
};

/** Only the id is matched. The file tells whether a run could have found it, and the rest is for a reviewer. */
export interface BaselineEntry {
  readonly id: string;
  /** From the root of the repository. */
  readonly file: string;
  readonly code: string;
  readonly object?: string;
}

/** The same text for the same findings, in whatever order they come. */
export function formatBaseline(entries: readonly BaselineEntry[]): Promise<string> {
  const keyOf = ({ file, code, object = '', id }: BaselineEntry): string => [file, code, object, id].join('\0');
  const findings = entries
    .toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))
    .map(({ id, file, code, object }) => ({ id, file, code, object }));
  return formatStoredJson(FORMAT, { findings });
}

/** By id. */
export async function parseBaseline(name: string, text: string): Promise<Map<string, BaselineEntry>> {
  const stored = await parseStoredJson(FORMAT, name, text);
  const { findings } = stored.content;
  if (!Array.isArray(findings)) throw await stored.damaged('it has no list of findings', 'findings');
  const bad = findings.findIndex((entry) =>
    ['id', 'file', 'code'].some((key) => typeof asObject(entry)?.[key] !== 'string'),
  );
  if (bad >= 0) throw await stored.damaged('this entry lacks its id, file or code', 'findings', bad);
  return new Map((findings as BaselineEntry[]).map((entry) => [entry.id, entry]));
}
