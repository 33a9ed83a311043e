import { isWarningEvent, statesFailure, SYSTEM_ERRORS } from './wording';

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
    String.raw`[[<] ?(${LOWER}|${UPPER}|Info|Note|Warn|Warning|Error|Fatal|Critical) {0,5}[\]>]`,
    // Gitea's and Beego's single letter, Telegraf's, and MongoDB's
    / \[([DIWECF])\] |(?:^|Z )([DIWE])! |"s":"([DIWEF])\d?"/.source,
    // PostgreSQL, and scripts that put their name first
    /\] (LOG): {2}|^[\w./-]{1,100}: (info|notice): /.source,
    // .NET
    /^(dbug|info|warn|fail|crit): (?=[\w.]{1,200}\[\d)/.source,
    // A bare level, unless it follows a word or a key, as in "log level is ERROR"
    String.raw`(?<![\w="'/.-]|[A-Za-z]{2}(?<!UTC|GMT|[AP]M):? {1,30})(${UPPER})(?![\w=/.-])`,
    String.raw`(?:^|[\dZ]\s{1,8}(?=\w{4,8}(?:\t|  )))(${LOWER})(?=\t|  )`,
    /:\d\d(?:\.\d{1,9})?Z? (debug|info|warn|warning|fatal) /.source,
    // A row of kubectl's events
    /(?:^|\s)(Normal|Warning)(?=(?:\s{2}|\t)\s{0,30}\w| [A-Z][a-z]{1,20}[A-Z]| Failed | Unhealthy )/.source,
  ].join('|'),
);

const LEVEL_NAME = /^(?:(f$|fata|ftl|d?panic|emerg|60)|(e$|c$|err|fail|crit|alert|severe|50)|(w|40))/i;

const CRASH = /^(?:panic: |fatal error: |Exception in thread )/;
/** How a command, or an exception that nothing caught, starts its last words. */
const LAST_WORDS =
  /^(?:[│*] |"(?:stderr|msg)": "|`)?(?:(?:[\w./-]{1,40}(?: [a-z-]{1,20})?: )?(?:[Ee]rror|[Ff]atal(?: [Ee]rror)?):|Error from server|failed: |FAILED! |ERROR! |(?:X )?Exiting due to |curl: \(\d{1,3}\) |\[?[✗✖✘❌×]\]? |Traceback \(most recent)/u;
const FAILED_TASK = /\]: (?:FAILED|UNREACHABLE)! =>/;
const COMMAND_ERROR =
  /^(?:[│*] |"(?:stderr|msg)": ")?(?:[Ee]rror (?:[a-z]{2,20}ing\b|response from)|Error in configuration|[Cc]aused by: |rpc error: |command terminated with exit code |An error occurred|Exception when calling |Unhandled [Ee]xception|(?:[Ff]ailed|[Uu]nable) to [a-z]|(?:Can(?:no|')t|Could(?: not|n't)) (?!be )[a-z]|Failed [a-z]{2,20} .{0,200}?\b(?:due to|because) )/;
/** The line of a Java or Python trace that names the exception. */
export const EXCEPTION =
  /^(?:[\w$]{1,60}\.){0,12}(?:(?:[A-Z][\w$]{0,60})?Exception|[A-Z][\w$]{0,60}Error)(?::|$)|^(?:[a-z]\w{0,60}\.){2,12}[A-Z][\w$]{0,60}(?:Problem|Failure|Fault|Timeout|Denied|Refused|NotFound): /;

/** klog's level with the month and the day */
const KLOG_MARKS = ['W', 'E', 'F'].flatMap((level) =>
  Array.from({ length: 12 * 31 }, (_, index) => {
    const date = (Math.floor(index / 31) + 1) * 100 + (index % 31) + 1;
    return `${level}${String(date).padStart(4, '0')} `;
  }),
);

/** Every line that `levelOf` takes for a complaint holds one of these, and few others do. */
export const COMPLAINT_MARKS: readonly string[] = [
  // Not "errors", which healthy lines count.
  ...[' ', '\t', ':', '=', '"', '\\', ']', ','].map((next) => `rror${next}`),
  ...['ERRO', 'ERR ', 'ERR]', 'ERR!', 'err=', 'err"', '=err', 'SEVERE', 'l":50', 'l":60', ' E |', ' C |'],
  ...[' [E] ', ' [F] ', ' [C] ', ' [W] ', 'Z E! ', 'Z W! ', '":"E"', '":"F"', '":"W"', 'rror>', 'fail: '],
  ...['Exiting due to', 'errors occurred', ...SYSTEM_ERRORS],
  ...['atal', 'FATA', 'FTL ', 'anic', 'PANIC', 'crit', 'CRIT', 'emerg', 'EMERG', 'alert', 'ALERT'],
  ...['warn', 'Warn', 'WARN', 'WRN ', 'l":40', ' W |'],
  ...['ailed', 'is forbidden', 'AILED', 'nable to', 'ould not', "ouldn't", 'Cannot ', "Can't ", 'UNREACHABLE'],
  ...['xception', 'Traceback', 'aused by: ', 'curl: (', 'terminated with exit', '✗ ', '✖ ', '✖]', '✘ ', '❌ '],
  ...KLOG_MARKS,
  // The rows of a table that is pasted without its headings
  ...[' 0/1', ' 0/2', ' 1/2', ' 0/3', ' 1/3', ' 2/3', '  False', '\tFalse'],
  ...['  Pending  ', '  Terminating  ', '  NotReady  '],
  // A condition in JSON on one line
  '"status":"False"',
];

/** Takes a line without its prefix and indent. */
export function headerOf(line: string): Header | undefined {
  // In indented JSON, a line that holds only the level is no header: the error is on another line.
  if (/^"\w{1,20}": "\w{1,11}",?$/.test(line)) return undefined;
  // Most lines of a Go stack are one long word, which is costly to search and holds no level.
  if (/^[\w./][^\s="[<]{40,400}$/.test(line)) return undefined;
  // In JSON and logfmt the level can stand anywhere, and the message before it can quote another logger.
  const keyed = /^(?:\{|\w{1,20}=)/.test(line) ? LEVEL_KEY.exec(line) : null;
  const match = keyed ?? HEADER.exec(line.slice(0, HEADER_LENGTH));
  if (!match) return undefined;
  const name = match.find((group, at) => at > 0 && group) ?? '';
  return { level: levelNamed(name), end: match.index + match[0].length };
}

/** How bad an entry says that it is. Undefined where it does not say. */
export function levelOf(text: string, header: Header | undefined): Level | undefined {
  // A flag's help text, a metric's labels and the name of an Ansible task can mention errors without reporting one.
  if (/^(?:(?:-\w, )?--\w|\w{1,200}\{\w{1,60}="|TASK \[)/.test(text)) return 'info';
  if (/^[Ee]rror: (?:<nil>|<none>|null|""|'')$/.test(text)) return 'info';
  if (CRASH.test(text)) return 'fatal';
  if (endsCommand(text) || COMMAND_ERROR.test(text) || EXCEPTION.test(text)) return 'error';
  if (header) return header.level === 'info' && isWarningEvent(text) ? 'warning' : header.level;
  // klog's JSON has a verbosity field on every entry that is not an error.
  if (/"v":\d/.test(text)) return 'info';
  return statesFailure(text) ? 'error' : undefined;
}

/** Whether these are the last words of a command, rather than of a logger that goes on. */
export function endsCommand(message: string): boolean {
  return LAST_WORDS.test(message) || (message.includes('! =>') && FAILED_TASK.test(message));
}

function levelNamed(name: string): Level {
  const [, fatal, error, warning] = LEVEL_NAME.exec(name) ?? [];
  if (fatal) return 'fatal';
  if (error) return 'error';
  return warning ? 'warning' : 'info';
}
