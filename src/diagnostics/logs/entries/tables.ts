// The tables of kubectl get, helm list, flux get and argocd app, and the conditions of kubectl describe.
import { isBadState, isConditionBad, isOld, isStuck } from './health';

const HEADINGS =
  /^(?:(?:NAME|NAMESPACE|GROUP|KIND|CONDITION|REVISION|TIMESTAMP)(?:\s{1,200}[A-Z(][A-Z()/_%-]{0,30}){1,24}|Type\s{1,60}Status(?:\s{1,200}[A-Z]\w{1,30}){0,6})$/;
/** A row of `kubectl get pods`, which is often pasted without its headings. */
const POD_ROW =
  /^(?:[a-z\d-]{1,63}\s{1,80})?(?<NAME>[a-z\d][\w./-]{0,260})\s{1,200}(?<READY>\d{1,3}\/\d{1,3})\s{1,20}(?<STATUS>[A-Z][\w:/]{2,40})\s{1,40}\d{1,6}(?: \([^)]{1,20}\))?\s{1,40}(?<AGE>\d\w{1,8})(?:\s|$)/;
/** So is a row of `flux get`. Its READY is the cell just before the message. */
const READY_ROW =
  /^(?:[a-z\d-]{1,63}\s{2,80})?(?<NAME>[a-z\d][\w./-]{0,260})(?:\s{2}|\s?\t).{0,300}?(?<=\s)(?<READY>False)(?:\s{2}|\s?\t)\s{0,20}(?!True|False|Unknown)(?<MESSAGE>[A-Za-z]\S{0,200} \S.{0,4000})/;
/** So is any row with a state in its second or third cell and an age, if the state is one that should not last. */
const STATE_ROW =
  /^(?:[a-z\d-]{1,63}\s{2,80})?(?<NAME>[a-z\d][\w./-]{0,260})\s{2,200}(?<STATUS>Pending|Terminating|NotReady)\s{2}.{0,300}?(?<=\s)(?<AGE>\d[\dsmhdy]{0,6}[smhdy])(?:\s|$)/;

const STATE_COLUMNS = ['STATUS', 'HEALTH', 'HEALTH STATUS', 'PHASE', 'STATE', 'CONDITION', 'REASON'];
const FLAG_COLUMNS = [
  'READY',
  'SYNCED',
  'HEALTHY',
  'AVAILABLE',
  'PROGRAMMED',
  'INSTALLED',
  'SUCCEEDED',
  'ACCEPTED',
  'RECONCILED',
  'ESTABLISHED',
  'READYTOUSE',
];
const MESSAGE_COLUMNS = ['MESSAGE', 'Message', 'DESCRIPTION', 'STATUS', 'REASON', 'Reason', 'ERROR'];

export type Row = Readonly<Partial<Record<string, string>>>;

/** What a row or a condition says is wrong. */
export interface Trouble {
  readonly message: string;
  /** It says only that something is not ready, and gives no cause. */
  readonly isVague: boolean;
}

/** The columns of a table. */
export class Table {
  private constructor(
    private readonly columns: readonly { readonly name: string; readonly start: number }[],
    private readonly hasTabs: boolean,
  ) {}

  /** Takes a line without its indentation. Undefined if it holds no headings. */
  static of(line: string): Table | undefined {
    if (!HEADINGS.test(line)) return undefined;
    const words = line.matchAll(/\s\s|\t/.test(line) ? /\S+(?: \S+)*/g : /\S+/g);
    return new Table(
      Array.from(words, ({ 0: name, index: start }) => ({ name, start })),
      line.includes('\t'),
    );
  }

  /** Undefined if the line does not fit the columns, and so ends the table. */
  rowOf(line: string): Row | undefined {
    const { columns } = this;
    const isAligned =
      !this.hasTabs &&
      line.length > (columns[1]?.start ?? 0) &&
      columns.every(
        ({ start }) =>
          start === 0 || start >= line.length || (line.startsWith(' ', start - 1) && line.startsWith(' ', start - 2)),
      );
    const cells = isAligned
      ? columns.map(({ start }, at) => line.slice(start, columns[at + 1]?.start))
      : line.split(this.hasTabs && line.includes('\t') ? '\t' : /\s{2,}/);
    if (cells.length < Math.min(columns.length, Math.max(2, columns.length - 2)) || /^[$#%❯➜] /.test(line))
      return undefined;
    const last = columns.length - 1;
    return Object.fromEntries(
      columns.map(({ name }, at) => [name, (at === last ? cells.slice(at).join(' ') : (cells[at] ?? '')).trim()]),
    );
  }
}

/** A row that can be told without its headings. */
export function loneRowOf(line: string): Row | undefined {
  return (POD_ROW.exec(line) ?? READY_ROW.exec(line) ?? STATE_ROW.exec(line))?.groups;
}

/** Undefined for a healthy row. */
export function troubleIn(row: Row): Trouble | undefined {
  const state = badStateIn(row);
  if (state === undefined) return undefined;
  const subject = [row.KIND, row.NAME].filter(Boolean).join(' ');
  const words = MESSAGE_COLUMNS.map((column) => row[column]).find((cell) => cell?.includes(' ')) ?? row.Reason;
  // Only a claim has a class and is pending.
  const isClaim =
    (row.STORAGECLASS !== undefined || row.NAME?.startsWith('persistentvolumeclaim/') === true) && state === 'Pending';
  const said = [subject, isClaim ? 'the claim is Pending' : state, words].filter(Boolean).join(': ');
  return { message: said, isVague: words === undefined };
}

function badStateIn(row: Row): string | undefined {
  const { Type: type, Status: status = '', AGE: age, READY: ready = '', STATUS: phase = '' } = row;
  if (type !== undefined)
    return isConditionBad(type, status, row.Reason, row.Message) ? `${type} is ${status}` : undefined;
  const state = STATE_COLUMNS.map((column) => row[column] ?? '').find((cell) => isBadState(cell) || isStuck(cell, age));
  if (state) return state;
  const flag = FLAG_COLUMNS.find((column) => /^false\b/i.test(row[column] ?? ''));
  if (flag) return `${flag} is ${row[flag] ?? ''}`;
  if (row.DEGRADED === 'True') return 'Degraded';
  if (isOld(age) && row['EXTERNAL-IP'] === '<pending>') return 'it has no external address';
  if (isOld(age) && row.TARGETS?.includes('<unknown>')) return 'its metrics are unknown';
  const [, count, wanted] = /^(\d+)\/(\d+)$/.exec(ready) ?? [];
  return count !== wanted && isOld(age) && /^(?:Running)?$/.test(phase) ? `only ${ready} is ready` : undefined;
}
