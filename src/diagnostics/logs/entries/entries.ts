import type { Position } from '../../../yaml/text';
import { columnWithColour, withoutColour } from '../../text/plain-text';
import { type Expecting, expectingAfter, partOf } from './continuation';
import { type Header, headerOf, type Level, levelOf } from './level';
import { MAX_LENGTH } from './lines';
import { isPartial, prefixOf } from './prefix';

const SAMPLE_LENGTH = 4000;

/** One thing that a program said, in one line or many. */
export interface Entry {
  /** Without prefixes, colour and stack frames. */
  message: string;
  /** The beginning of the entry as it is shown, stack frames included. */
  sample: string;
  /** Its first line, with the prefix, which can hold the time. */
  readonly firstLine: string;
  readonly header: Header | undefined;
  readonly level: Level | undefined;
  readonly start: Position;
  end: Position;
  /** The message was cut off at `MAX_LENGTH`. */
  cut: boolean;
}

interface OpenEntry extends Entry {
  readonly indent: number;
  expecting: Expecting;
  partial: boolean;
}

/** Joins lines into entries. A line that is neither `suspect` nor below a suspect one is passed over unparsed. */
export class EntryReader {
  private open: OpenEntry | undefined;

  constructor(
    private readonly suspect: (line: string) => boolean,
    private readonly onEntry: (entry: Entry) => void,
  ) {}

  read(raw: string, number: number): void {
    const line = withoutColour(raw);
    if (!this.open && !this.suspect(line)) return;
    const prefix = prefixOf(line);
    const body = line.slice(prefix.length);
    const text = body.trim();
    if (text === '') return;
    const indent = body.length - body.trimStart().length;
    const header = headerOf(text);
    const end = { line: number, character: raw.trimEnd().length };
    const partial = isPartial(prefix);
    const { open } = this;
    if (open) {
      if (extend(open, { body, text, indent, header, partial })) {
        open.end = end;
        return;
      }
      this.open = undefined;
      this.onEntry(open);
      if (!this.suspect(line)) return;
    }
    const message = partial ? body.trimStart() : text;
    const level = levelOf(text, header);
    const complains = level !== undefined && level !== 'info';
    const expecting = complains ? expectingAfter(text, 'message', 'detail') : 'detail';
    this.open = {
      message,
      sample: message,
      firstLine: line,
      header,
      level,
      start: { line: number, character: columnWithColour(raw, prefix.length + indent) },
      end,
      cut: false,
      indent,
      expecting: header && complains && expecting === 'detail' ? 'exception' : expecting,
      partial,
    };
  }

  /** The entries that would be left if the log ended with this line. The reader stays as it is. */
  remaining(lastLine: string, number: number): Entry[] {
    const entries: Entry[] = [];
    const reader = new EntryReader(this.suspect, (entry) => entries.push(entry));
    reader.open = this.open && { ...this.open };
    reader.read(lastLine, number);
    return reader.open ? [...entries, reader.open] : entries;
  }
}

interface Line {
  readonly body: string;
  readonly text: string;
  readonly indent: number;
  readonly header: Header | undefined;
  readonly partial: boolean;
}

function startsAnother({ level, indent, expecting }: OpenEntry, line: Line): boolean {
  // Below a healthy line, any line that has a level starts a new entry, so that no error is hidden in it.
  if (level === undefined || level === 'info') return levelOf(line.text, line.header) !== undefined;
  // Ansible quotes other programs' lines, indented, in its own errors.
  const quoted = line.indent > indent && (line.text.startsWith('"') || expecting === 'traceback');
  return line.header !== undefined && !quoted;
}

function extend(entry: OpenEntry, line: Line): boolean {
  const { body, text, indent, partial } = line;
  const indented = indent > entry.indent;
  const part = entry.partial
    ? 'message'
    : startsAnother(entry, line)
      ? undefined
      : partOf(text, indented, entry.expecting);
  if (!part) return false;
  const addition = entry.partial ? body : `\n${body}`;
  if (entry.sample.length < SAMPLE_LENGTH) entry.sample += addition;
  if (part === 'message') {
    const room = Math.max(0, MAX_LENGTH - entry.message.length);
    entry.message += addition.slice(0, room);
    entry.cut ||= addition.length > room;
  }
  entry.expecting = expectingAfter(text, part, entry.expecting);
  entry.partial = partial;
  return true;
}
