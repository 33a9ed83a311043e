import { columnWithColour, withoutColour } from '../../text/plain-text';
import { type Expecting, expectingAfter, partOf } from './continuation';
import type { Entry } from './entry';
import { type Header, headerOf, levelOf } from './level';
import { MAX_LENGTH, SESSION_LINES } from './lines';
import { isPartial, isPrompt, prefixOf } from './prefix';
import { mayOpenStatus, StatusReader } from './status-reader';
import { findsFault } from './wording';

const SAMPLE_LENGTH = 4000;
/** No terminal or mail program wraps a shorter line. */
const WRAP_LENGTH = 70;

interface OpenEntry extends Entry {
  readonly indent: number;
  expecting: Expecting;
  partial: boolean;
}

/** Joins lines into entries. A line that is neither `suspect` nor below a suspect one is passed over unparsed. */
export class EntryReader {
  private open: OpenEntry | undefined;
  private status: StatusReader;
  /** The next line is the first that a command printed. */
  private awaitsReply = true;

  constructor(
    private readonly suspect: (line: string) => boolean,
    private readonly onEntry: (entry: Entry) => void,
  ) {
    this.status = new StatusReader(onEntry);
  }

  read(raw: string, number: number): void {
    const line = withoutColour(raw);
    const isDoubtful = number < SESSION_LINES && findsFault(line.trimEnd(), this.isReply(line)) && !isPrompt(line);
    const isSuspect = isDoubtful || (!this.open && this.suspect(line));
    if (!this.open && !isSuspect && !this.status.isOpen && !mayOpenStatus(line)) return;
    const prefix = prefixOf(line);
    const body = line.slice(prefix.length);
    const text = body.trim();
    if (text === '') return;
    const indent = body.length - body.trimStart().length;
    const header = headerOf(text);
    const end = { line: number, character: raw.trimEnd().length };
    const partial = isPartial(prefix);
    const start = { line: number, character: columnWithColour(raw, prefix.length + indent) };
    const { open } = this;
    const next = { body, text, indent, header, partial, hasPrefix: prefix !== '' };
    // Below an error, a line that looks like a field is a detail of that error.
    const isError = open !== undefined && (open.partial || (open.level !== undefined && open.level !== 'info'));
    if (isError && extend(open, next, end)) return;
    if (isError) this.close();
    if (header) this.status.close();
    else if (this.status.read({ text, indent, start, end })) {
      this.close();
      return;
    }
    if (this.open && extend(this.open, next, end)) return;
    this.close();
    if (!isSuspect && !(open && this.suspect(line))) return;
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
      isDoubtful,
      start,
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
    reader.awaitsReply = this.awaitsReply;
    reader.status = this.status.copy(reader.onEntry);
    reader.read(lastLine, number);
    reader.close();
    reader.status.close();
    return entries;
  }

  private isReply(line: string): boolean {
    if (line.trim() === '') return false;
    const { awaitsReply } = this;
    this.awaitsReply = isPrompt(line);
    return awaitsReply && !this.awaitsReply;
  }

  private close(): void {
    const { open } = this;
    this.open = undefined;
    if (open) this.onEntry(open);
  }
}

interface Line {
  readonly body: string;
  readonly text: string;
  readonly indent: number;
  readonly header: Header | undefined;
  readonly partial: boolean;
  readonly hasPrefix: boolean;
}

function startsAnother({ level, indent, expecting }: OpenEntry, line: Line): boolean {
  // Below a healthy line, any line that has a level starts a new entry, so that no error is hidden in it.
  if (level === undefined || level === 'info') return levelOf(line.text, line.header) !== undefined;
  // Ansible quotes other programs' lines, indented, in its own errors.
  const quoted = line.indent > indent && (line.text.startsWith('"') || expecting === 'traceback');
  return line.header !== undefined && !quoted;
}

/** A terminal breaks a long line anywhere, which leaves a logger's quoted value open. */
function isBroken({ header, message }: OpenEntry): boolean {
  if (!header || message.length > SAMPLE_LENGTH || message.includes('\n')) return false;
  return /^\w{1,20}=|^\{"/.test(message) && message.replace(/\\.|[^"\\]+/g, '').length % 2 === 1;
}

/** A long error that stops in mid-sentence goes on in a line that starts in one. */
function isWrapped({ message, sample, level }: OpenEntry, { text, hasPrefix }: Line): boolean {
  if (hasPrefix || level === undefined || level === 'info' || message !== sample) return false;
  const lastLength = message.length - message.lastIndexOf('\n') - 1;
  if (lastLength < WRAP_LENGTH || /[.!"}\])]/.test(message.slice(-1))) return false;
  return /^[a-z"\\]/.test(text) && !isPrompt(text) && levelOf(text, undefined) === undefined;
}

function extend(entry: OpenEntry, line: Line, end: Entry['end']): boolean {
  const { body, text, indent, partial } = line;
  const indented = indent > entry.indent;
  const goesOn = entry.partial || (!line.header && !indented && /[=:,] ?"|"[ ,}]/.test(text) && isBroken(entry));
  if (!goesOn && startsAnother(entry, line)) return false;
  const part = goesOn
    ? 'message'
    : (partOf(text, indented, entry.expecting) ?? (isWrapped(entry, line) ? 'message' : undefined));
  if (!part) return false;
  const addition = goesOn ? body : `\n${body}`;
  if (entry.sample.length < SAMPLE_LENGTH) entry.sample += addition;
  if (part === 'message') {
    const room = Math.max(0, MAX_LENGTH - entry.message.length);
    // Terraform wraps its message inside a frame.
    entry.message += addition.slice(0, room).replace(/^\n\s*[│╵]/, '\n');
    entry.cut ||= addition.length > room;
  }
  entry.expecting = expectingAfter(text, part, entry.expecting);
  entry.partial = partial;
  entry.end = end;
  return true;
}
