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
/** How a command, or an exception that nothing caught, starts its last words. */
const LAST_WORDS =
  /^(?:[│*] |"(?:stderr|msg)": ")?(?:(?:[\w./-]{1,40}: )?(?:[Ee]rror|fatal):|Error from server|failed: |FAILED! |ERROR! |curl: \(\d{1,3}\) |\[?[✗✖✘❌]\]? |Traceback \(most recent)|\]: (?:FAILED|UNREACHABLE)! =>/u;
const COMMAND_ERROR =
  /^(?:[│*] |"(?:stderr|msg)": ")?(?:[Ee]rror (?:[a-z]{2,20}ing\b|response from)|Error in configuration|[Cc]aused by: |rpc error: |command terminated with exit code |An error occurred|Exception when calling |Unhandled [Ee]xception|(?:[Ff]ailed|[Uu]nable) to [a-z]|(?:Can(?:no|')t|Could(?: not|n't)) (?!be )[a-z]|Failed [a-z]{2,20} .{0,200}?\b(?:due to|because) )/;
/** The line of a Java or Python trace that names the exception. */
export const EXCEPTION =
  /^(?:[\w$]{1,60}\.){0,12}(?:(?:[A-Z][\w$]{0,60})?Exception|[A-Z][\w$]{0,60}Error)(?::|$)|^(?:[a-z]\w{0,60}\.){2,12}[A-Z][\w$]{0,60}(?:Problem|Failure|Fault|Timeout|Denied|Refused|NotFound): /;

const WARNING_EVENT = /type: '?Warning'? reason:|\btype\\?"?[=:] ?\\?"Warning\\?"/;
const ERROR_FIELD = /\b(?:(?:err|error)"?(?:=|": ?)|with error: )(?!""|"?(?:<nil>|null|nil|none|false|0\b|\{\}|\s|$))/;
const FAILURE =
  /\b(?:(?:[Ff]ailed|[Uu]nable) to|[Cc]ould(?: not|n't)|[Ee]rror [a-z]{2,20}ing) [^:]{1,200}: \S| (?:failed|is forbidden): \S|: Error \d{3}: |[a-z]Exception: \S|[\s\]]Error: (?!<nil>|<none>|null)\S| failed with (?:error|exit|status|code)/;
const TROUBLE =
  /(?<!=)\b(?:[Ee]rr(?:or)?|[Ff]ail(?:ed|ure|ing)|[Uu]nable|[Cc]annot|[Cc]ould(?: not|n't))\b(?![=/.-]|":)/;

/** In a warning these report a failure. Healthy entries of a lower level use them while they wait and retry. */
const FAILURE_IN_WARNING =
  /\b(?:(?:not|NOT) (?:ready|healthy|reachable)|timed out|invalid|refused|denied|unhealthy|unreachable)\b/;
/** How a sentence finds fault when its program marks no errors. */
const OBJECTION =
  /\b(?:must(?: not)? (?:be|have|specify|provide|contain)|but not|can(?:not|'t)|could(?: not|n't)|(?:does|did|is|are)(?: not|n't)|not (?:found|allowed|supported|permitted)|is required|no such|invalid|unknown|unsupported|unexpected|missing|denied|failed)\b(?![=/.-]\w)/i;

/** These find fault wherever the sentence stands, unless they count what went well: "0 failed". */
const GIVING_UP = /(?<!\b(?:\d{1,9}|no|[Ii]f)\b.{0,30})\b(?:[Ff]ailed|[Uu]nable to|[Cc]ould not)\b(?![=/.-]\w|: 0)/;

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
  ...['ailed', 'is forbidden', 'AILED', 'nable to', 'ould not', "ouldn't", 'Cannot ', "Can't ", 'UNREACHABLE'],
  ...['xception', 'Traceback', 'aused by: ', 'curl: (', 'terminated with exit', '✗ ', '✖ ', '✖]', '✘ ', '❌ '],
  ...KLOG_MARKS,
  // The rows of a table that is pasted without its headings
  ...[' 0/1', ' 0/2', ' 1/2', ' 0/3', ' 1/3', ' 2/3', '  False', '\tFalse'],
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
  if (LAST_WORDS.test(text) || COMMAND_ERROR.test(text) || EXCEPTION.test(text)) return 'error';
  if (header)
    return header.level === 'info' && text.includes('Warning') && WARNING_EVENT.test(text) ? 'warning' : header.level;
  // klog's JSON has a verbosity field on every entry that is not an error.
  if (/"v":\d/.test(text)) return 'info';
  return ERROR_FIELD.test(text) || FAILURE.test(text) ? 'error' : undefined;
}

/** Takes an entry that has no logger's header. */
export function endsCommand(message: string): boolean {
  return LAST_WORDS.test(message);
}

/** Whether the words report a failure, whatever the level. */
export function reportsFailure(text: string): boolean {
  return ERROR_FIELD.test(text) || TROUBLE.test(text) || WARNING_EVENT.test(text);
}

/** Takes a warning. */
export function warnsOfFailure(text: string): boolean {
  return FAILURE_IN_WARNING.test(text) || reportsFailure(text);
}

/** Whether a sentence (no row, no field) reads like a complaint. Less is enough in one that `answers` a command. */
export function findsFault(text: string, answers: boolean): boolean {
  return /^[A-Za-z]/.test(text) && !/\s\s|\t|\w=\S/.test(text) && (answers ? OBJECTION : GIVING_UP).test(text);
}

function levelNamed(name: string): Level {
  if (/^(?:f$|fata|ftl|d?panic|emerg|60)/i.test(name)) return 'fatal';
  if (/^(?:e$|c$|err|crit|alert|severe|50)/i.test(name)) return 'error';
  return /^(?:w|40)/i.test(name) ? 'warning' : 'info';
}
