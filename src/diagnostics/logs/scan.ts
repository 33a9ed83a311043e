import type { Finding } from '../../model/finding';
import { idOf } from '../../model/id';
import { withoutColour } from '../text/plain-text';
import { classify, isSuspect } from './classify';
import { describe } from './describe';
import { EntryReader } from './entries/entries';
import type { Entry } from './entries/entry';
import { LineSplitter, MAX_LENGTH, SESSION_LINES } from './entries/lines';
import { hasYear, timeOf, withYear } from './entries/time';
import { type EntryGroup, EntryGroups, MAX_GROUPS } from './groups';
import { keptOf, looseEndsIn } from './loose-ends';
import { mergeFindings } from './merge';
import { type Times, timesOf, timeSpanOf } from './timeline';

/** This many lines are parsed for a time even if they are healthy, to learn when the log starts and in which year. */
const OPENING_LINES = 50;

export interface ScanOptions {
  /** Keep the range of every entry, for squiggles. */
  readonly keepRanges?: boolean;
  /** The log is a container's own, and not what someone chose to paste, so a mere hint in it is no finding. */
  readonly isUnselected?: boolean;
  /** Dates the entries of a log that never gives a year. */
  readonly now?: number;
}

/** Reads a log as it comes, in chunks that may end anywhere, in bounded memory. */
export class LogScan {
  private readonly lines = new LineSplitter((line) => this.read(line));
  private readonly entries = new EntryReader(isSuspect, (entry) => this.count(entry, this.groups));
  private readonly groups: EntryGroups;
  /** The lines so far, for as long as they are few enough to be a paste. */
  private pasted: string[] | undefined;
  private lineNumber = 0;
  private lastLine = '';
  private startTime: number | undefined;
  private datedTime: number | undefined;
  private firstCutLine: number | undefined;

  constructor(private readonly options: ScanOptions = {}) {
    this.groups = new EntryGroups(options.keepRanges ?? false);
    this.pasted = options.isUnselected ? undefined : [];
  }

  write(chunk: string): void {
    this.lines.write(chunk);
  }

  /** What the log would give if it ended here. More can be written afterwards. */
  findings(): Finding[] {
    const { unfinished } = this.lines;
    const groups = this.groups.copy();
    for (const entry of this.entries.remaining(unfinished, this.lineNumber)) this.count(entry, groups);
    if (this.pasted && !hasCause(groups)) this.addLooseEnds([...this.pasted, keptOf(unfinished)], groups);
    const lastTime = timeOf(withoutColour(unfinished || this.lastLine));
    const ends = [this.startTime, lastTime].filter((time) => time !== undefined);
    const [reference, now] = [this.datedTime ?? ends.find(hasYear), this.options.now ?? Date.now()];
    const dated = (time: number): number => withYear(time, reference, now);
    const telling = hasCause(groups) ? groups.all.filter(({ classification }) => !classification.isVague) : groups.all;
    const timed = telling.map((group) => ({ group, buckets: group.timeline.buckets(dated) }));
    const span = timeSpanOf(
      timed.flatMap(({ buckets }) => buckets),
      ends.map(dated),
    );
    const findings = timed.map(({ group, buckets }) => this.describe(group, timesOf(buckets, span)));
    const cutLine = this.firstCutLine ?? (unfinished.length > MAX_LENGTH ? this.lineNumber : undefined);
    return [...mergeFindings(findings, { oneLog: true }), ...(cutLine === undefined ? [] : [lengthLimit(cutLine)])];
  }

  private read(line: string): void {
    if (this.lineNumber < OPENING_LINES) this.noteTime(withoutColour(line));
    this.entries.read(line, this.lineNumber);
    if (line.length > MAX_LENGTH) this.firstCutLine ??= this.lineNumber;
    if (this.lineNumber === SESSION_LINES) this.pasted = undefined;
    this.pasted?.push(keptOf(line));
    if (line !== '') this.lastLine = line;
    this.lineNumber++;
  }

  private noteTime(line: string): number | undefined {
    const time = timeOf(line);
    this.startTime ??= time;
    if (time !== undefined && hasYear(time)) this.datedTime ??= time;
    return time;
  }

  private count(entry: Entry, groups: EntryGroups): void {
    const { sample, firstLine, start, end, cut } = entry;
    if (cut) this.firstCutLine ??= start.line;
    const classification = classify(entry);
    if (classification) groups.add({ classification, sample, range: { start, end }, time: this.noteTime(firstLine) });
  }

  private addLooseEnds(lines: readonly string[], groups: EntryGroups): void {
    const { failures, waits } = looseEndsIn(lines);
    const isSilent =
      failures.length === 0 && groups.all.every(({ classification }) => classification.severity === 'info');
    const ends = isSilent ? waits : failures;
    groups.addOrRaise(ends.map(({ firstLine, ...end }) => ({ ...end, time: timeOf(firstLine) })));
  }

  private describe({ classification, count, sample, ranges, overflow }: EntryGroup, times: Times): Finding {
    const history = { count, sample, ...times, ...(this.options.keepRanges && { ranges }) };
    const finding = { ...describe(classification, history), range: ranges[0] };
    if (!overflow) return finding;
    const message = `This log has over ${MAX_GROUPS} different ${finding.code} findings, and the rest are counted here. Mend those above, or read a part of the log.`;
    return { ...finding, title: 'More of the same class', message };
  }
}

function hasCause({ all }: EntryGroups): boolean {
  return all.some(({ classification }) => !classification.isVague && classification.severity !== 'info');
}

export function scanLog(text: string, options?: ScanOptions): Finding[] {
  const scan = new LogScan(options);
  scan.write(text);
  return scan.findings();
}

/** Classifies one message that is known to report a failure, such as a Warning event or why a container waits. */
export function classifyMessage(
  message: string,
  seen: { count: number; firstSeen?: number; lastSeen?: number } = { count: 1 },
): Finding | undefined {
  const sample = withoutColour(message.slice(0, MAX_LENGTH)).trim();
  const classification = sample === '' ? undefined : classify({ message: sample, header: undefined, level: 'warning' });
  return classification && describe(classification, { ...seen, sample });
}

function lengthLimit(line: number): Finding {
  const position = { line, character: 0 };
  return {
    id: idOf('limit-exceeded'),
    code: 'limit-exceeded',
    severity: 'info',
    title: 'An entry is too long',
    message: `Only the first ${MAX_LENGTH} characters of a log entry are read, and this one is longer. An error past them is missed.`,
    range: { start: position, end: { line, character: 1 } },
  };
}
