import type { Position } from '../../../yaml/text';
import { type Field, fieldOf, isTelling, troubleOf, troublesInJson } from './conditions';
import type { Entry } from './entry';
import { MAX_LENGTH } from './lines';
import { loneRowOf, Table, type Trouble, troubleIn } from './tables';

/** Only a line that starts like this can open a table or a block. It rules out nearly every line of a log. */
const MAY_OPEN =
  /^(?:[ \t]|- |NAME|GROUP|KIND|CONDITION|REVISION|TIMESTAMP|Type |(?:[Mm]essage|[Rr]eason|[Ss]tatus|[Pp]hase|STATUS|Health Status):)/;

export interface StatusLine {
  /** Without its indentation. */
  readonly text: string;
  readonly indent: number;
  readonly start: Position;
  readonly end: Position;
}

interface Block {
  readonly fields: Record<string, string>;
  readonly indent: number;
  /** The field that a more deeply indented line goes on with. */
  last: string;
  sample: string;
  readonly start: Position;
  end: Position;
}

export function mayOpenStatus(line: string): boolean {
  return MAY_OPEN.test(line);
}

/** Reads what is pasted beside logs: tables and `status:` blocks. Each row or condition in trouble is an entry. */
export class StatusReader {
  private table: { readonly columns: Table; readonly indent: number } | undefined;
  private block: Block | undefined;

  constructor(private readonly onEntry: (entry: Entry) => void) {}

  get isOpen(): boolean {
    return this.table !== undefined || this.block !== undefined;
  }

  /** False if the line is no part of a table or a block. */
  read(line: StatusLine): boolean {
    const { text, indent } = line;
    const field = fieldOf(text, indent);
    if (this.block && this.extend(this.block, line, field)) return true;
    this.closeBlock();

    const columns = Table.of(text);
    if (columns) this.table = { columns, indent };
    if (columns) return true;
    // A row's first cell may be empty, so it keeps what indentation the headings do not have.
    const inTable =
      this.table && indent >= this.table.indent
        ? this.table.columns.rowOf(' '.repeat(indent - this.table.indent) + text)
        : undefined;
    if (!inTable) this.table = undefined;
    const row = inTable ?? loneRowOf(text);
    const trouble = row && troubleIn(row);
    if (trouble) this.emit(trouble, { ...line, sample: text });
    // What a row says beside its state is still read as any line is.
    if (row) return trouble !== undefined;

    const inJson = troublesInJson(text);
    for (const one of inJson) this.emit(one, { ...line, sample: text });
    if (!field || !isTelling(field)) return inJson.length > 0;
    this.block = {
      fields: { [field.key]: field.value },
      indent: field.indent,
      last: field.key,
      sample: text,
      start: line.start,
      end: line.end,
    };
    return true;
  }

  close(): void {
    this.closeBlock();
    this.table = undefined;
  }

  /** A reader in the same state, which reports elsewhere. */
  copy(onEntry: (entry: Entry) => void): StatusReader {
    const copy = new StatusReader(onEntry);
    [copy.table, copy.block] = [this.table, this.block && { ...this.block, fields: { ...this.block.fields } }];
    return copy;
  }

  private extend(block: Block, { text, indent, end }: StatusLine, field: Field | undefined): boolean {
    const { fields, last } = block;
    if (indent > block.indent && ['message', 'reason', 'error'].includes(last)) {
      if (block.sample.length < MAX_LENGTH) fields[last] = `${fields[last] ?? ''} ${text.replace(/["']$/, '')}`.trim();
    } else if (
      field?.indent === block.indent &&
      !field.startsItem &&
      // kubectl describe sorts a condition's fields, and marks the next condition with nothing.
      !(last === 'type' && 'status' in fields) &&
      !(field.key in fields) &&
      (isTelling(field) || (field.value !== '' && field.key !== 'error'))
    ) {
      block.last = field.key;
      if (!isTelling(field)) return true;
      fields[field.key] = field.value;
    } else return false;
    if (block.sample.length < MAX_LENGTH) block.sample += `\n${text}`;
    block.end = end;
    return true;
  }

  private closeBlock(): void {
    const { block } = this;
    this.block = undefined;
    const trouble = block && troubleOf(block.fields);
    if (!block || trouble === 'healthy') return;
    if (trouble) this.emit(trouble, block);
    // The fields do not say how things stand, so their words have to.
    else this.onEntry({ ...entryAt(block), message: block.sample, level: undefined });
  }

  private emit({ message, isVague }: Trouble, place: Pick<Block, 'sample' | 'start' | 'end'>): void {
    this.onEntry({ ...entryAt(place), message, level: 'error', status: isVague ? 'vague' : 'explained' });
  }
}

function entryAt({ sample, start, end }: Pick<Block, 'sample' | 'start' | 'end'>): Omit<Entry, 'message' | 'level'> {
  return { sample, firstLine: sample, header: undefined, start, end, cut: false };
}
