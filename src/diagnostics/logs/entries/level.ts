export type Level = 'fatal' | 'error' | 'warning' | 'info';

/** A logger's header: the level that it gives, and where the message starts. */
export interface Header {
  readonly level: Level;
  readonly end: number;
}

const HEADER_LENGTH = 200;

const LOWER = 'trace|debug|info|notice|warn|warning|error|crit|critical|alert|emerg|fatal|panic|dpanic';
const UPPER = `${LOWER.toUpperCase()}|SEVERE|DEBU|ERRO|FATA|DBG|INF|WRN|ERR|FTL`;

const LEVEL_KEY =
  /(?<![\w\\-])"?(?:@?(?:log\.)?level|lvl|severity|levelname|Level)(?:" ?[:=] ?|=)"?([A-Za-z]{3,11}\b|[1-6]0\b|\d\b)/;

const HEADER = new RegExp(
  [
    // klog
    /(?<!\w)([IWEF])\d{4} \d\d:\d\d:\d\d[.\d]{0,10}(?: {1,10}\d{1,10})?(?: [^\s\]]{1,120}\])?/.source,
    LEVEL_KEY.source,
    // etcd's and Rook's single letter
    /\d ([DINWEC]) (?:\||(?=\w{1,60}\.go:))/.source,
    String.raw`\[ ?(${LOWER}|${UPPER}) {0,5}\]`,
    // A bare level, unless it follows a word or a key, as in "log level is ERROR"
    String.raw`(?<![\w="'/.-]|[A-Za-z]{2}(?<!UTC|GMT|[AP]M):? {1,30})(${UPPER})(?![\w=/.-])`,
    String.raw`(?:^|[\dZ]\s{1,8}(?=\w{4,8}(?:\t|  )))(${LOWER})(?=\t|  )`,
    // A row of kubectl's events
    /(?:^|\s)(Normal|Warning)(?=(?:\s{2}|\t)\s{0,30}\w| [A-Z][a-z]{1,20}[A-Z]| Failed | Unhealthy )/.source,
  ].join('|'),
);

const CRASH = /^(?:panic: |fatal error: |Exception in thread )/;
const COMMAND_ERROR =
  /^(?:[│*] |"(?:stderr|msg)": ")?(?:[Ee]rror(?::| from server| [a-z]{2,20}ing\b)|(?:fatal|failed): |FAILED! |✗ |Traceback \(most recent|An error occurred|Exception when calling )/;
/** The line of a Java or Python trace that names the exception. */
export const EXCEPTION = /^(?:[\w$]{1,60}\.){0,12}(?:(?:[A-Z][\w$]{0,60})?Exception|[A-Z][\w$]{0,60}Error)(?::|$)/;

const WARNING_EVENT = /type: '?Warning'? reason:|\btype\\?"?[=:] ?\\?"Warning\\?"/;
const ERROR_FIELD = /\b(?:(?:err|error)"?(?:=|": ?)|with error: )(?!""|"?(?:<nil>|null|nil|none|false|0\b|\{\}|\s|$))/;
const FAILURE =
  /\b(?:(?:[Ff]ailed|[Uu]nable) to|[Cc]ould(?: not|n't)|[Ee]rror [a-z]{2,20}ing) [^:]{1,200}: \S| (?:failed|is forbidden): \S|: Error \d{3}: |[a-z]Exception: \S/;
const TROUBLE = /\b(?:[Ee]rr(?:or)?|[Ff]ail(?:ed|ure|ing)|[Uu]nable|[Cc]annot|[Cc]ould(?: not|n't))\b(?![=/.-]|":)/;

/** klog's level with the month and the first digit of the day */
const KLOG_MARKS = ['W', 'E', 'F'].flatMap((level) =>
  Array.from({ length: 48 }, (_, index) => `${level}${String((index >> 2) + 1).padStart(2, '0')}${index & 3}`),
);

/** Every line that `levelOf` takes for a complaint holds one of these, and few others do. */
export const COMPLAINT_MARKS: readonly string[] = [
  // Not "errors", which healthy lines count.
  ...[' ', '\t', ':', '=', '"', '\\', ']', ','].map((next) => `rror${next}`),
  ...['ERRO', 'ERR ', 'ERR]', 'err=', 'err"', '=err', 'SEVERE', 'level":50', 'level":60', ' E |', ' C |'],
  ...['atal', 'FATA', 'FTL ', 'anic', 'PANIC', 'crit', 'CRIT', 'emerg', 'EMERG', 'alert', 'ALERT'],
  ...['warn', 'Warn', 'WARN', 'WRN ', 'level":40', ' W |'],
  ...['ailed', 'is forbidden', 'AILED', 'nable to', 'ould not', "ouldn't", 'xception', 'Traceback', '✗ '],
  ...KLOG_MARKS,
];

/** Takes a line without its prefix and indent. */
export function headerOf(line: string): Header | undefined {
  // In indented JSON, a line that holds only the level is no header: the error is on another line.
  if (/^"\w{1,20}": "\w{1,11}",?$/.test(line)) return undefined;
  // In JSON and logfmt the level can stand anywhere, and the message before it can quote another logger.
  const keyed = /^(?:\{|\w{1,20}=)/.test(line) ? LEVEL_KEY.exec(line) : null;
  const match = keyed ?? HEADER.exec(line.slice(0, HEADER_LENGTH));
  if (!match) return undefined;
  const name = match.slice(1).find(Boolean) ?? '';
  return { level: levelNamed(name), end: match.index + match[0].length };
}

/** How bad an entry says that it is. Undefined where it does not say. */
export function levelOf(text: string, header: Header | undefined): Level | undefined {
  // A flag's help text and a metric's labels can mention errors without reporting one.
  if (/^(?:(?:-\w, )?--\w|\w{1,200}\{\w{1,60}=")/.test(text)) return 'info';
  if (/^[Ee]rror: (?:<nil>|<none>|null|""|'')$/.test(text)) return 'info';
  if (CRASH.test(text)) return 'fatal';
  if (COMMAND_ERROR.test(text) || EXCEPTION.test(text)) return 'error';
  if (header)
    return header.level === 'info' && text.includes('Warning') && WARNING_EVENT.test(text) ? 'warning' : header.level;
  // klog's JSON has a verbosity field on every entry that is not an error.
  if (/"v":\d/.test(text)) return 'info';
  return ERROR_FIELD.test(text) || FAILURE.test(text) ? 'error' : undefined;
}

/** Whether the words report a failure, whatever the level. */
export function reportsFailure(text: string): boolean {
  return ERROR_FIELD.test(text) || TROUBLE.test(text) || WARNING_EVENT.test(text);
}

function levelNamed(name: string): Level {
  if (/^(?:f$|fata|ftl|d?panic|emerg|60)/i.test(name)) return 'fatal';
  if (/^(?:e$|c$|err|crit|alert|severe|50)/i.test(name)) return 'error';
  return /^(?:w|40)/i.test(name) ? 'warning' : 'info';
}
