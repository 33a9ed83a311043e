/* eslint-disable no-control-regex -- finding control characters is this file's job */

const TERMINAL_ESCAPE = /\x1b(?:\[[0-?]{0,64}[ -/]{0,8}[@-~]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)|[ -/]?[0-~])?/g;
// Bidirectional marks would reorder what the reader sees.
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
// Colour whose escape character was lost in a paste, or spelt out by a logger.
const SPELT_COLOUR = /\[\d{1,2}(?:;\d{1,3}){0,5}m(?![\]s])/g;

// What Markdown makes of a name that looks like a host, when an entry is pasted outside a code block.
const LINK = /\[([\w.:/-]{1,300})\]\(https?:[^ )]{1,400}\)/g;

const ESCAPE = /\\+(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|([nrt]))?|[“”‘’]|&(?:quot|apos|#34|#39);|n''t/g;
const APOSTROPHES = new Set(['‘', '’', '&apos;', '&#39;']);

export function withoutColour(text: string): string {
  return text.includes('\x1b') ? text.replace(TERMINAL_ESCAPE, '') : text;
}

/** Where the character at `column` of `withoutColour(line)` stands in the line itself. */
export function columnWithColour(line: string, column: number): number {
  if (!line.includes('\x1b')) return column;
  let shifted = column;
  for (const escape of line.matchAll(TERMINAL_ESCAPE)) {
    if (escape.index > shifted) break;
    shifted += escape[0].length;
  }
  return shifted;
}

/** Safe to print: of the control characters, only tabs and line feeds are left. */
export function printable(text: string): string {
  return withoutColour(text).replace(CONTROL, '');
}

/** The text on one line, without the escapes and quoting that any number of loggers and editors have added. */
export function unescaped(text: string): string {
  // Escaped quotes are by far the most common, and `replaceAll` is faster for them than a callback.
  const quoted = text.replaceAll('\\"', '"');
  const plain = withoutColour(quoted.search(ESCAPE) < 0 ? quoted : quoted.replace(ESCAPE, unescapeOne));
  const bare = plain.includes('[') ? plain.replace(SPELT_COLOUR, '').replace(LINK, '$1') : plain;
  return bare.replace(/\s{2,}|[\t\n\r\u00a0]/g, ' ');
}

function unescapeOne(escape: string, unicode?: string, byte?: string, blank?: string): string {
  const code = unicode ?? byte;
  if (code) return String.fromCharCode(parseInt(code, 16));
  if (blank) return ' ';
  if (escape.startsWith('\\')) return '';
  if (escape === "n''t") return "n't";
  return APOSTROPHES.has(escape) ? "'" : '"';
}

export function shortened(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
