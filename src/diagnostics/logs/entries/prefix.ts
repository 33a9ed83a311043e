/** stern's prefix is just `POD CONTAINER `. `PROSE` lists second words that show the line to be a sentence instead. */
const STERN_POD = /[a-z][a-z\d.-]{0,252}-(?:[b-df-hj-np-tv-z\d]{5}|\d{1,4})/.source;
const PROSE =
  /(?:failed|error|unable|is|was|has|not|no|can|cannot|could|does|already|in|on|to|the|leader|lost|connection) /.source;

/** What the programs that carry a log put before each line of it, in the order in which they nest. */
const PREFIX_FORMS = [
  // A quotation in Markdown or in mail
  />/,
  // journald and syslog
  /(?:[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:[\d.]{2,9}|\d{4}-\d\d-\d\dT[\d:.+-]{8,21}(?= \S{1,253} \S{1,80}\]:)) [a-z\d][\w.-]{0,252} [\w.@/-]{1,80}(?:\[\d{1,10}\])?:/,
  // kubectl logs --prefix, and Docker Compose
  /\[pod\/\S{1,320}\]|[a-z][\w.-]{0,80} {1,40}\|/,
  // Jenkins
  /\[\d{4}-\d\d-\d\dT[\d:.]{8,18}Z\](?= [a-zA-Z])/,
  // Terraform's provisioners
  /[a-z][\w.[\]"-]{1,300} \((?:local|remote)-exec\):/,
  // stern: perhaps the namespace, then the pod and the container
  new RegExp(String.raw`(?:[a-z\d-]{1,63} )?${STERN_POD} (?!${PROSE})[a-z][a-z\d-]{0,62}`),
  // The kubelet's timestamp, and the container runtime's stream and tag
  /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)(?: std(?:out|err) [FP])?/,
  // glog puts this before entries of any level, so its ERROR means nothing.
  /ERROR: logging before flag\.Parse:/,
];

const PREFIX = new RegExp(`^\ufeff?${PREFIX_FORMS.map(({ source }) => `(?:(?:${source})(?: |$))?`).join('')}`);

/** The start of the line that is not the program's own output. */
export function prefixOf(line: string): string {
  return PREFIX.exec(line)?.[0] ?? '';
}

/** The container runtime cuts a long line into parts, and tags all but the last. */
export function isPartial(prefix: string): boolean {
  return prefix.endsWith('stdout P ') || prefix.endsWith('stderr P ');
}

/** Whether the line is a command that was typed at a shell's prompt. */
export function isPrompt(line: string): boolean {
  return /^(?:\[[^\]]{1,100}\]|\S{0,100}) ?[$#%>❯➜] [a-z./]/.test(line);
}
