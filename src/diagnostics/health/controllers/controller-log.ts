import type { Finding } from '../../../model/finding';
import { EntryReader } from '../../logs/entries/entries';
import type { Entry } from '../../logs/entries/entry';
import { timeOf } from '../../logs/entries/time';
import { reportsFailure } from '../../logs/entries/wording';
import { LogScan } from '../../logs/scan';
import { unescaped } from '../../text/plain-text';
import type { Mention, Mentions } from './mentions';
import type { Resource } from './resource';

/** Loggers put the object's name before a stack trace or a dump, which may hold any name. */
const NAMING_LENGTH = 2000;
const SUCCESS = /\b(?:success(?:ful|fully)?|succeeded|reconciled|synced|up.to.date|is ready|finished in)\b/i;
const RECONCILING = /reconcil|\bsync(?:ing)? ["']|\bhandler\b/i;
/** client-go's words, before and since it logs in fields. */
const SEEKS_LEASE =
  /to acquire leader lease(?:\.{3}.{0,120}?\block\W{1,4}| {1,2})([a-z\d-]{1,63})\/([a-z\d.-]{0,252}[a-z\d])/i;
const RECONCILE_ID = /reconcileID\W{1,4}([\w-]{1,40})/;

type LogFindings = Readonly<Record<'ofObject' | 'ofProgram', readonly Finding[]>>;

export interface AwaitedLease {
  readonly namespace: string;
  readonly name: string;
  readonly since: number;
}

interface LogEntry {
  readonly lines: readonly string[];
  readonly text: string;
  readonly time: number;
  readonly level: Entry['level'];
  readonly mention: Mention;
}

/** One run of one container, read for one object. Each line starts with the kubelet's timestamp. */
export class ControllerLog {
  private entries: LogEntry[] = [];
  private scanned: LogFindings | undefined;

  constructor(
    lines: readonly string[],
    private readonly resource: Resource,
    private readonly mentions: Mentions,
    /** The run ended in a failure, so its last words may be why, whichever object they name. */
    private readonly hasCrashed: boolean,
  ) {
    const found: Entry[] = [];
    const reader = new EntryReader(
      () => true,
      (entry) => found.push(entry),
    );
    lines.forEach((line, number) => reader.read(line.trimEnd(), number));
    for (const { message, firstLine, level, start, end } of [...found, ...reader.remaining('', lines.length)]) {
      const text = unescaped(message.slice(0, NAMING_LENGTH));
      const time = timeOf(firstLine) ?? Infinity;
      const mention = mentions.in(text);
      // An earlier object may have had the same name.
      const isEarlier = mention !== 'none' && time < resource.createdAt;
      const own = lines.slice(start.line, end.line + 1);
      this.entries.push({ lines: own, text, time, level, mention: isEarlier ? 'other' : mention });
    }
  }

  /** Whether some entry has the object's name without a namespace. */
  get hasNamesakes(): boolean {
    return this.entries.some(({ mention }) => mention === 'namesake');
  }

  /** For when no other object of the kind has this name. */
  adoptNamesakes(): void {
    this.scanned = undefined;
    this.entries = this.entries.map((entry) => (entry.mention === 'namesake' ? { ...entry, mention: 'this' } : entry));
  }

  /** When it last named the object. */
  get mentionedAt(): number | undefined {
    return this.entries.findLast(({ mention }) => mention === 'this')?.time;
  }

  /** When it last named any object, which shows that it was at work. */
  get workedAt(): number | undefined {
    return this.entries.findLast(({ mention }) => mention !== 'none')?.time;
  }

  /** Whether it shows this kind being reconciled. A backup or a GitOps tool names objects too. */
  get reconcilesKind(): boolean {
    const kind = new RegExp(`\\b${this.resource.kind}\\b`, 'i');
    return this.entries.some(
      ({ text, mention }) =>
        (mention === 'this' && RECONCILING.test(text) && kind.test(text)) || this.mentions.isOfController(text),
    );
  }

  /** The lease that it has asked for, if it has neither got that nor done any work since. */
  get awaitedLease(): AwaitedLease | undefined {
    const last = this.entries.findLast(
      ({ text, mention }) =>
        SEEKS_LEASE.test(text) || mention !== 'none' || /acquired lease|Starting workers/i.test(text),
    );
    const [, namespace, name] = SEEKS_LEASE.exec(last?.text ?? '') ?? [];
    return last && namespace && name ? { namespace, name, since: last.time } : undefined;
  }

  /** When it last said that the object is in order, in a pass that had no error. */
  get succeededAt(): number | undefined {
    const own = this.entries.filter(({ mention }) => mention === 'this');
    const isFailure = ({ level, text }: LogEntry): boolean => (level ?? 'info') !== 'info' || reportsFailure(text);
    const passOf = ({ text }: LogEntry): string | undefined => RECONCILE_ID.exec(text)?.[1];
    const failed = new Set(own.filter(isFailure).flatMap((entry) => passOf(entry) ?? []));
    return own.findLast(
      (entry) =>
        SUCCESS.test(entry.text) &&
        !/\bnot\b/.test(entry.text) &&
        !isFailure(entry) &&
        !failed.has(passOf(entry) ?? ''),
    )?.time;
  }

  /** What the entries that name the object give, and what those of the program as a whole give. */
  get findings(): LogFindings {
    return (this.scanned ??= this.scan());
  }

  private scan(): LogFindings {
    const lastError = this.entries.findLast(({ level }) => level === 'error' || level === 'fatal');
    const lastWork = this.entries.findLast(({ mention }) => mention !== 'none');
    const isLastWord = (entry: LogEntry): boolean =>
      this.hasCrashed && (entry.level === 'fatal' || (entry === lastError && entry === lastWork));
    const ofProgram = (entry: LogEntry): boolean => entry.mention === 'none' || isLastWord(entry);
    return {
      ofObject: findingsIn(this.entries.filter((entry) => entry.mention === 'this' && !ofProgram(entry))),
      ofProgram: findingsIn(this.entries.filter(ofProgram)),
    };
  }
}

function findingsIn(entries: readonly LogEntry[]): Finding[] {
  const log = new LogScan({ isUnselected: true });
  for (const { lines } of entries) for (const line of lines) log.write(line);
  return log.findings();
}
