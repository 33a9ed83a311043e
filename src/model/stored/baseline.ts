// The findings that a team has accepted, so that only new ones fail.
import { type Finding, type Severity, worstFirst } from '../finding';
import { asObject } from '../target/json';
import { formatStoredJson, parseStoredJson, type StoredFormat } from './stored-json';

export const BASELINE_FORMAT: StoredFormat = {
  kubeTriage: 'baseline',
  formatVersion: 1,
  command: 'kube-triage check --write-baseline',
};

/** Paths start at the root of the repository. The code and the object are there for a reviewer. */
export interface BaselineEntry {
  readonly id: string;
  readonly file: string;
  readonly code: string;
  readonly severity?: Severity;
  readonly object?: string;
  /** The folder and the values files of the rendering that showed it. */
  readonly rendering?: readonly string[];
}

/** A warning that has since become an error is news. */
export function isAcceptedBy(entry: BaselineEntry | undefined, finding: Pick<Finding, 'severity'>): boolean {
  return entry !== undefined && worstFirst({ severity: entry.severity ?? 'error' }, finding) <= 0;
}

/** The same text for the same findings, in whatever order they come. */
export function formatBaseline(entries: readonly BaselineEntry[]): Promise<string> {
  const keyOf = ({ file, code, object = '', id }: BaselineEntry): string => [file, code, object, id].join('\0');
  const findings = entries
    .toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))
    .map(({ id, file, code, severity, object, rendering }) => ({ id, file, code, severity, object, rendering }));
  return formatStoredJson(BASELINE_FORMAT, { findings });
}

/** By id. */
export async function parseBaseline(name: string, text: string): Promise<Map<string, BaselineEntry>> {
  const stored = await parseStoredJson(BASELINE_FORMAT, name, text);
  const { findings } = stored.content;
  if (!Array.isArray(findings)) throw await stored.damaged('it has no list of findings', 'findings');
  const bad = findings.findIndex((entry) => !isEntry(entry));
  if (bad >= 0) throw await stored.damaged('this entry is not whole', 'findings', bad);
  return new Map((findings as BaselineEntry[]).map((entry) => [entry.id, entry]));
}

function isEntry(value: unknown): boolean {
  const { id, file, code, severity = 'error', rendering = [] } = asObject(value) ?? {};
  const isText = (one: unknown): boolean => typeof one === 'string';
  const hasSeverity = severity === 'error' || severity === 'warning' || severity === 'info';
  return [id, file, code].every(isText) && hasSeverity && Array.isArray(rendering) && rendering.every(isText);
}
