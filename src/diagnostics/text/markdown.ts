import type { Finding, History } from '../../model/finding';
import { printable } from './plain-text';
import { maskSecrets } from './secrets';

const WORD_OR_MARKUP = /[\w.:/?=&%#@+~-]+|[\\`*[\]<>|!$]/g;
const LINKABLE = /:\/\/|www\.|@|(?:mailto|xmpp|command):./i;
const BLOCK_MARKER = /^ ?(?:[-+=]|\d{1,9}[.)](?= |$))/;
const CLOSING_COMMAND = /(?<=: )(?:kubectl|helm) .*$/s;

const STATES = {
  active: 'Active: the cluster confirms it.',
  resolved: 'The cluster no longer has this problem.',
  unverified: 'Not confirmed on a cluster.',
};

/** One line of Markdown that shows the text literally, with credentials masked. */
export function escapeMarkdown(text: string): string {
  return inert(text)
    .replace(/\s+/g, ' ')
    .replace(WORD_OR_MARKUP, escapeWord)
    .replace(BLOCK_MARKER, (marker) => `${marker.slice(0, -1)}\\${marker.slice(-1)}`);
}

/**
 * A `hover` is brief. `beside-diagnostic` is a hover without the message, which the editor already shows. A `report`
 * adds the object, the fixes and the log entry.
 */
export function findingAsMarkdown(finding: Finding, form: 'hover' | 'beside-diagnostic' | 'report'): string {
  const { title, message, explanation, state, evidence = [], symptoms = [] } = finding;
  // A confirmed finding's message can already hold its cause and its evidence, which are then not repeated.
  const isNew = (text: string): boolean => !message.includes(text);
  const isResolved = state === 'resolved';
  const heading = `${isResolved ? 'Resolved: ' : ''}${escapeMarkdown(title ?? 'Kube Triage').trim()}`;
  // The meaning and the cause are worded for a fault that is still there.
  const fault = isResolved ? undefined : explanation;
  const blocks = [
    `${form === 'report' ? `### ${heading}` : `**${heading}**`} · ${code(finding.code)}`,
    form !== 'beside-diagnostic' && message !== title && sentenceAsMarkdown(message),
    fault && sentenceAsMarkdown(fault.meaning),
    fault && isNew(fault.cause) && `**Likely cause:** ${sentenceAsMarkdown(fault.cause)}`,
    explanation && `**Next step:** ${sentenceAsMarkdown(explanation.nextStep)}`,
    state && `*${STATES[state]}*`,
    list(evidence.filter(isNew).map(sentenceAsMarkdown)),
    symptoms.length > 0 && `**It also ${isResolved ? 'caused' : 'causes'}:**\n\n${list(symptoms.map(symptomLine))}`,
    ...(form === 'report' ? details(finding) : [finding.history && occurrences(finding.history)]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function details({ severity, object, history, fixes = [] }: Finding): (string | false | undefined)[] {
  const name = [object?.namespace, object?.name].filter(Boolean).join('/');
  return [
    `**Severity:** ${severity}`,
    object && `**Object:** ${code(`${object.kind} ${name}`)}`,
    fixes.length > 0 && `**Fixes:**\n\n${list(fixes.map((fix) => sentenceAsMarkdown(fix.title)))}`,
    history && occurrences(history),
    history && fenced(history.sample),
  ];
}

function symptomLine({ title, message, code: symptom, history }: Finding): string {
  return `${sentenceAsMarkdown(title ?? message)} · ${code(symptom)}${history && history.count > 1 ? ` × ${history.count}` : ''}`;
}

function occurrences({ count, firstSeen, lastSeen }: History): string {
  const seen = count === 1 ? 'Seen once' : `Seen ${count} times`;
  if (firstSeen === undefined || lastSeen === undefined) return `${seen}.`;
  const [first, last] = [firstSeen, lastSeen].map((time) =>
    new Date(time).toISOString().slice(0, 19).replace('T', ' '),
  );
  return first === last ? `${seen}, at ${first} UTC.` : `${seen}, from ${first} to ${last} UTC.`;
}

/** A command that closes a sentence is set as code, to be copied. */
export function sentenceAsMarkdown(text: string): string {
  const masked = inert(text).trim();
  const command = CLOSING_COMMAND.exec(masked);
  if (!command || /\. [A-Z]|\.$/.test(command[0])) return escapeMarkdown(masked);
  return escapeMarkdown(masked.slice(0, command.index)) + code(command[0]);
}

function list(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

export function code(text: string): string {
  const content = inert(text).replace(/\s+/g, ' ').trim() || '""';
  const ticks = fenceFor(content, 1);
  return ticks.length > 1 ? `${ticks} ${content} ${ticks}` : ticks + content + ticks;
}

function fenced(text: string): string {
  const content = inert(text);
  const fence = fenceFor(content, 3);
  return `${fence}text\n${content}\n${fence}`;
}

function fenceFor(content: string, least: number): string {
  const runs = content.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), least));
}

/** VS Code draws `$(name)` as an icon after it has rendered the Markdown, so no backslash stops that. */
export function inert(text: string): string {
  return maskSecrets(printable(text)).replaceAll('$(', '$\u200b(');
}

/** Renderers link an address or a mention even when it is escaped, but never in code. */
function escapeWord(word: string): string {
  if (!LINKABLE.test(word)) return word.replace(/[\\`*_[\]<>|!$&#~]/g, '\\$&');
  return /[.:]$/.test(word) ? `\`${word.slice(0, -1)}\`${word.slice(-1)}` : `\`${word}\``;
}
