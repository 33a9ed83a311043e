// How programs word a failure, from the forms that can mean nothing else to those that are only a hint.

/** The C library's words for the errors that shells and their tools print after a colon. */
export const SYSTEM_ERRORS: readonly string[] = [
  'No such file or directory',
  'Permission denied',
  'Operation not permitted',
  'Read-only file system',
  'No space left on device',
  'Address already in use',
  'Too many open files',
  'command not found',
  'unbound variable',
];

const NOTHING = /(?!""|''|"?(?:<nil>|<none>|null|nil|none|false|0\b|\{\}|\s|$))/.source;
const WARNING_EVENT = /type: '?Warning'? reason:|\btype\\?"?[=:] ?\\?"Warning\\?"/;
const ERROR_FIELD = new RegExp(String.raw`\b(?:(?:err|error)"?(?:=|": ?)|with error: )${NOTHING}`);
const FAILURE = anyOf(
  /\b(?:(?:[Ff]ailed|FAILED|[Uu]nable) to|[Cc]ould(?: not|n't)|[Ee]rror [a-z]{2,20}ing) [^:]{1,200}: \S/,
  / (?:failed|is forbidden): \S|: Error \d{3}: |[a-z]Exception: \S| failed with (?:error|exit|status|code)/,
  new RegExp(String.raw`(?:[\s\]]|\b[A-Z][a-z]{1,30}(?=E))[Ee]rror: ${NOTHING}`),
  /\b[1-9]\d{0,3} errors? occurred/,
  /: (?:connect: |x509: |i\/o timeout|no such host|context deadline exceeded)/,
  new RegExp(`: (?:${SYSTEM_ERRORS.join('|')})`),
);
const TROUBLE =
  /(?<!=)\b(?:[Ee]rr(?:or)?|[Ff]ail(?:ed|ure|ing)|[Uu]nable|[Cc]annot|[Cc]ould(?: not|n't))\b(?![=/.-]|":)/;

/** In a warning these report a failure. Healthy entries of a lower level use them while they wait and retry. */
const FAILURE_IN_WARNING =
  /\b(?:(?:not|NOT) (?:ready|healthy|reachable)|timed out|invalid|refused|denied|unhealthy|unreachable)\b/;
/** How a sentence finds fault when its program marks no errors. */
const OBJECTION =
  /\b(?:must(?: not)? (?:be|have|specify|provide|contain)|but not|can(?:not|'t)|could(?: not|n't)|(?:does|did|is|are)(?: not|n't)|not (?:found|allowed|supported|permitted)|is required|no such|invalid|unknown|unsupported|unexpected|missing|denied|failed)\b(?![=/.-]\w)/i;

/** These find fault wherever the sentence stands, unless they count what went well: "0 failed". */
const GIVING_UP = /\b(?:[Ff]ailed|[Uu]nable to|[Cc]ould not)\b(?<!\b(?:\d{1,9}|no|[Ii]f)\b.{6,36})(?![=/.-]\w|: 0)/;

const EXIT =
  /\bexit(?:ed|ing)?(?: with)?(?: exit| error| return)?[ _]?(?:code|status)?[:=]? ?\(?[1-9]\d{0,2}\b(?![:./-]\d)|\bcode=(?:exited, status=[1-9]|killed|dumped)|\bnon-?zero (?:exit|return|status)|\b(?:failed|unreachable)=[1-9]|\] Error [1-9]/i;
const COMPLAINT = new RegExp(
  String.raw`(?<![\w=/.-])(?:${[
    /fail(?:ed|s|ing|ure)?|unable to|can(?:not|'t| not)|could(?: not|n't)|timed[ -]out|timeout (?:after|exceeded|expired|while|waiting)/,
    /not (?:found|allowed|supported|permitted|authorized|valid|reachable|responding|healthy|installed|recognized)/,
    /(?:does|do|did)(?: not|n't) (?:exist|match|have|contain|support|start|respond|appear)|already (?:exists|in use)/,
    /no such|no (?!resources)(?:\S{1,80} ){1,4}(?:found|available|matches)|(?:is|are) (?:required|missing)|missing required/,
    /invalid|illegal|malformed|corrupt(?:ed|ion)?|unexpected|unsupported|unrecognized|incompatible|mismatch|insufficient/,
    /unknown (?:flag|option|command|field|key|argument|type|error)|syntax error|errors? (?:in|on|at|during|while|when)/,
    /denied|refused|rejected|forbidden|unauthorized|unreachable|unavailable|unhealthy|exceeded|too many/,
    /crash(?:ed|ing)?|abort(?:ed|ing)|killed|core dumped|pid terminated|giving up|rolling back|went wrong|restarted \d{1,9} times/,
    /NotReady|HEALTH_(?:WARN|ERR)|restart counter is at \d{2,9}/,
    /error|exception|fatal|(?:is|are|was|were|has|does|did)(?: not|n't)|stuck|hung|(?:is|are) down|lost|wrong|broken/,
    /(?:file|resource) busy|not a directory|is a directory|file exists|stale file handle|bad file descriptor/,
    /bad (?:request|gateway)|internal server error|HTTP\/[\d.]{1,3}"? 5\d\d/,
  ]
    .map(({ source }) => source)
    .join('|')})(?![\w=/-]|\.\w|"?: ?(?:0|false|\[\]|$))`,
  'i',
);
/** Before a complaint, these make it advice, a condition or a count of what went well. */
const HYPOTHETICAL =
  /\b(?:if|unless|when(?:ever)?|in case|may|might|will|would|should|you|avoid|prevents?|0|no|without|on|level)\b[^:]{0,60}$/i;
/** After one, the program says that it expected this, and how it goes on, or that it is only a setting. */
const HANDLED =
  /\b(?:creat(?:e|ing)|skip(?:ping|ped)?|ignor(?:e|ed|ing)|using|use default|assuming|proceeding|continuing|defaulting|installing|fall(?:ing)? ?back|generating|will (?:use|be|attempt)|(?:en|dis)abled|(?<=not )(?:needed|recommended|secure))\b/i;

function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}

/** Whether an entry passes on a Warning event, whatever its own level. */
export function isWarningEvent(text: string): boolean {
  return text.includes('Warning') && WARNING_EVENT.test(text);
}

/** Whether the words give a failure together with its cause, as an error field or a chain does. */
export function statesFailure(text: string): boolean {
  return ERROR_FIELD.test(text) || FAILURE.test(text);
}

/** Whether the words report a failure, whatever the level. */
export function reportsFailure(text: string): boolean {
  return ERROR_FIELD.test(text) || (TROUBLE.test(text) && !text.includes(', assuming ')) || isWarningEvent(text);
}

/** Takes a warning. */
export function warnsOfFailure(text: string): boolean {
  return FAILURE_IN_WARNING.test(text) || reportsFailure(text);
}

/** Whether a sentence (no row, no field) reads like a complaint. Less is enough in one that `answers` a command. */
export function findsFault(text: string, answers: boolean): boolean {
  // In a list of checks, the marks of one that failed and of one that is in doubt
  if (/^\s{0,8}[×⚠‼]/.test(text)) return text.includes('×') || hintsAtFailure(text);
  if (!/^[A-Za-z]/.test(text) || /\s\s|\t|\w=\S/.test(text)) return false;
  return GIVING_UP.test(text) || (answers && !text.startsWith('Warning: ') && isUnhandled(OBJECTION.exec(text)));
}

/** Whether the words could report a failure. Healthy output uses them too, though seldom as a plain statement. */
export function hintsAtFailure(text: string): boolean {
  if (EXIT.test(text)) return !/\b(?:if|when)\b/i.test(text);
  const match = COMPLAINT.exec(text);
  return isUnhandled(match) && !HYPOTHETICAL.test(text.slice(0, match?.index));
}

function isUnhandled(complaint: RegExpExecArray | null): boolean {
  // What failed, as in "failed to create", and the cause after a colon do not say how the program goes on.
  return (
    complaint !== null &&
    !HANDLED.test(complaint.input.slice(complaint.index).replace(/: .*|(?:to|can ?not|could not|n't) \w+/g, ''))
  );
}
