import { shortened, unescaped } from '../text/plain-text';
import { EXCEPTION, type Header } from './entries/level';

const QUOTED = /"((?:[^"\\]|\\.){0,16000})/.source;
const MESSAGE_FIELD = new RegExp(String.raw`\b(?:msg|message|log)(?:" ?[:=] ?|=)${QUOTED}`);
const ERROR_FIELD = new RegExp(String.raw`\b(?:err|error|stderr)(?:" ?[:=] ?|=)${QUOTED}`);
const LEADING_QUOTE = new RegExp(`^${QUOTED}"(?= [\\w.]{1,40}=|$)`);
/** The time, thread and logger that can stand between a level and its message. */
const PREAMBLE = /^(?:[\s:|│-]|\[[^\]]{0,120}\]|\d[\d/:.,TZ+-]{0,40}\s){0,12}/;

/** It follows the reason in a row of kubectl describe. */
const EVENT_AGE = /^(\w{1,100})\s{2,100}\d\w{1,8}(?: \(x\d{1,9} over \w{1,9}\))?\s{2,100}/;

const INNER_MESSAGE =
  /"(?:[Mm]essage|msg|error_description|detail|reason|error|stderr)": ?"(?!\{)([^"].{0,2000}?)" ?(?:, ?"|\})/g;

/** A frame of a Go stack within a quoted error */
const QUOTED_FRAME = /\\n[^\s\\]{1,300}\\n\\t[^\s\\]{1,300}:\d+/g;

const SHAPE_LENGTH = 160;

/** What an entry says, without its logger's header and the fields that only give context. */
export function summaryOf(message: string, header: Header | undefined): string {
  const [first = '', ...rest] = message.replace(QUOTED_FRAME, '').split('\n');
  const body = first.slice(header?.end).replace(PREAMBLE, '').replace(EVENT_AGE, '$1: ');
  const said = MESSAGE_FIELD.exec(first)?.[1] ?? LEADING_QUOTE.exec(body)?.[1] ?? withoutFields(body);
  const error = ERROR_FIELD.exec(first)?.[1] ?? causeBelow(rest, said, header);
  const parts = [said.startsWith('Traceback (') ? '' : said.replace(/:$/, ''), error];
  return withoutJson(unescaped(parts.filter(Boolean).join(': ') || first).trim());
}

/** Java gives the innermost cause after the last `Caused by`, and Python on the last line of the last traceback. */
function causeBelow(lines: readonly string[], said: string, header: Header | undefined): string | undefined {
  const trimmed = lines.map((line) => line.trim()).filter(Boolean);
  // The Kubernetes clients print the server's answer below their exception, and Ansible a task's below its heading.
  const answer = trimmed.findLast((line) => /^HTTP response body: .{0,2000}"message"/.test(line));
  if (answer) return answer;
  const fields = trimmed.flatMap((line) => /^"?(?:msg|stderr)"?: "?([^"|>].*?)"?,?$/.exec(line)?.[1] ?? []);
  const sections = trimmed.filter((_, at) => /^(?:MSG|STDERR):$/.test(trimmed[at - 1] ?? ''));
  if (fields.length + sections.length > 0) return [...fields, ...sections].join(': ');
  const at = trimmed.findLastIndex((line) => EXCEPTION.test(line) || /^[Cc]aused by:/.test(line));
  if (at >= 0)
    return trimmed
      .slice(at, trimmed[at]?.endsWith(':') ? at + 2 : at + 1)
      .join(' ')
      .replace(/^[Cc]aused by: ?/, '');
  // Terraform quotes its own source between a summary and the detail.
  const details = trimmed.filter((line) => !/^(?:with \S+,$|on \S+ line \d+|\d+: |[├│])/.test(line));
  const isFramed = details.length < trimmed.length;
  if (isFramed) return details.join(' ');
  // What is indented below a logger's line is mostly a dump, and a command ends with advice.
  const goesOn =
    said.endsWith(':') || (header ? /^[a-z]/.test(lines[0] ?? '') : !/^(?:Run|See|Use|Try) /.test(details[0] ?? ''));
  return goesOn ? details.slice(0, 3).join(' ') : undefined;
}

/** A response's body in JSON, perhaps within another, is replaced by its innermost message. */
function withoutJson(text: string): string {
  const start = text.search(/\{ ?"/);
  const inner = start < 0 ? undefined : [...text.slice(start).matchAll(INNER_MESSAGE)].at(-1)?.[1];
  return inner ? text.slice(0, start) + inner : text;
}

/** In `a: b: c` the cause comes last, so a chain that is too long loses its middle. */
export function withInnermostCause(text: string, length: number): string {
  if (text.length <= length) return text;
  const links = text.split(': ');
  // A long link says what is wrong at its start, and goes on with advice or a dump.
  let tail = shortened(links.pop() ?? '', links.length > 0 ? length >> 1 : length);
  const headLength = length >> 3;
  for (let link; (link = links.at(-1)) !== undefined; links.pop()) {
    if (link.length + tail.length + 2 > length - headLength - 2) break;
    tail = `${link}: ${tail}`;
  }
  if (links.length === 0) return shortened(text, length);
  return `${shortened(links.join(': '), length - tail.length - 2)}: ${tail}`;
}

function withoutFields(body: string): string {
  const fields = body.search(/(?:^|\s)(?:\{"[^"]{1,100}":|(?:err|error)=")/);
  return fields < 0 ? body : body.slice(0, fields);
}

/** The same for messages that differ only in names, numbers and addresses. */
export function shapeOf(text: string): string {
  return text
    .slice(0, SHAPE_LENGTH * 4)
    .replace(/"[^"]*"|(?<!\w)'[^']{0,100}'|\b(?<![\w./:@-])[a-zA-Z_]*(?:\d|[./:@-][\w/])[\w./:@%?&=+-]*/g, '*')
    .slice(0, SHAPE_LENGTH);
}
