import { unescaped } from '../text/plain-text';
import { EXCEPTION, type Header } from './entries/level';

const QUOTED = /"((?:[^"\\]|\\.){0,2000})/.source;
const MESSAGE_FIELD = new RegExp(String.raw`\b(?:msg|message|log)(?:" ?[:=] ?|=)${QUOTED}`);
const ERROR_FIELD = new RegExp(String.raw`\b(?:err|error)(?:" ?[:=] ?|=)${QUOTED}`);
const LEADING_QUOTE = new RegExp(`^${QUOTED}"(?= [\\w.]{1,40}=|$)`);
/** The time, thread and logger that can stand between a level and its message. */
const PREAMBLE = /^(?:[\s:|-]|\[[^\]]{0,120}\]|\d[\d/:.,TZ+-]{0,40}\s){0,12}/;

const SHAPE_LENGTH = 160;

/** What an entry says, without its logger's header and the fields that only give context. */
export function summaryOf(message: string, header: Header | undefined): string {
  const [first = '', ...rest] = message.split('\n');
  const body = first.slice(header?.end).replace(PREAMBLE, '');
  const said = MESSAGE_FIELD.exec(first)?.[1] ?? LEADING_QUOTE.exec(body)?.[1] ?? withoutFields(body);
  const error =
    ERROR_FIELD.exec(first)?.[1] ?? rest.findLast((line) => EXCEPTION.test(line)) ?? (said.endsWith(':') && rest[0]);
  const parts = [said.startsWith('Traceback (') ? '' : said.replace(/:$/, ''), error];
  return unescaped(parts.filter(Boolean).join(': ') || first).trim();
}

function withoutFields(body: string): string {
  const fields = body.search(/(?:^|\s)(?:\{"|(?:err|error)=")/);
  return fields < 0 ? body : body.slice(0, fields);
}

/** The same for messages that differ only in names, numbers and addresses. */
export function shapeOf(text: string): string {
  return text
    .slice(0, SHAPE_LENGTH * 4)
    .replace(/"[^"]*"|(?<!\w)'[^']{0,100}'|\b(?<![\w./:@-])[a-zA-Z_]*(?:\d|[./:@-][\w/])[\w./:@%?&=+-]*/g, '*')
    .slice(0, SHAPE_LENGTH);
}
