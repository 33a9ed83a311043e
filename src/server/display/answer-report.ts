// The answer to "Why Is This Not Working?": a small tree of objects, then the root cause and the way out.
import type { ChainLink, Health } from '../../diagnostics/health/objects/chain';
import { flatten } from '../../diagnostics/health/symptoms';
import { code, escapeMarkdown, sentenceAsMarkdown } from '../../diagnostics/text/markdown';
import { shortened } from '../../diagnostics/text/plain-text';
import { plural } from '../../diagnostics/text/plural';
import type { PodFinding } from '../../jobs/operators/report';
import { type AnswerLink, type AnswerReport, FOLLOW_LINK, type Question } from '../../protocol';
import type { Workspace } from '../../sources/workspace';
import type { Reply } from '../../state/questions';

export const MARKS: Record<Health, string> = {
  healthy: '✓',
  progressing: '!',
  failing: '✗',
  missing: '✗',
  unknown: '?',
};
const VERDICTS: Record<Health, string> = {
  healthy: 'is working',
  progressing: 'is not ready yet',
  failing: 'is not working',
  missing: 'does not exist',
  unknown: 'could not be judged',
};
/** Further causes get a line each. */
const MAX_CAUSES_IN_FULL = 2;
const MAX_SYMPTOMS = 3;
const MAX_ENTRY_LENGTH = 300;

interface Writer {
  readonly question: Required<Question>;
  readonly workspace: Pick<Workspace, 'nameOf'>;
  /** Takes plain text, and gives Markdown. */
  readonly link: (label: string, target: AnswerLink) => string;
}

export function answerReport({ question, answer }: Reply, workspace: Writer['workspace']): AnswerReport {
  const { health, chain, findings, omissions } = answer;
  const links: AnswerLink[] = [];
  // A link holds only a number, so no text from the cluster can become a command's argument.
  const link: Writer['link'] = (label, target) =>
    `[${escapeMarkdown(label)}](command:${FOLLOW_LINK}?${links.push(target) - 1})`;
  const writer = { question, workspace, link };
  const { kind, namespace, name = '' } = chain[0]?.object ?? question.subject;
  const place = `${namespace ? `Namespace ${namespace} on` : 'On'} ${question.context}, at ${clockTime(Date.now())}`;
  const others = findings.slice(MAX_CAUSES_IN_FULL);
  const blocks = [
    `# ${escapeMarkdown(`${kind} ${name}`)} ${VERDICTS[health]}`,
    [
      escapeMarkdown(place),
      link('Ask again', { question }),
      link('Another object…', { pickIn: question.context }),
    ].join(' · '),
    chain.map((each) => treeLine(each, namespace)).join('\n'),
    ...findings.slice(0, MAX_CAUSES_IN_FULL).flatMap((finding, index) => causeBlocks(finding, index === 0, writer)),
    others.length > 0 && `## ${plural(others.length, 'more finding')}`,
    others.map((one) => `- ${[sentenceAsMarkdown(one.message), ...linksOf(one, writer)].join(' · ')}`).join('\n'),
    omissions.length > 0 && '## Not read',
    omissions.map((omission) => `- ${sentenceAsMarkdown(omission)}`).join('\n'),
  ];
  return { title: `Why: ${name}`, markdown: `${blocks.filter(Boolean).join('\n\n')}\n`, links };
}

/** For an editor that cannot show the report. */
export function answerInBrief({ question: { context, subject }, answer }: Reply): string {
  const [cause] = answer.findings;
  const verdict = `${subject.kind} ${subject.name} ${VERDICTS[answer.health]} on ${context}.`;
  return [verdict, cause?.message, cause?.explanation?.nextStep, ...answer.omissions].filter(Boolean).join(' ');
}

export function clockTime(time: number): string {
  return new Date(time).toTimeString().slice(0, 5);
}

function treeLine({ object, depth, health, state, relation }: ChainLink, usual: string | undefined): string {
  const isElsewhere = object.namespace !== undefined && object.namespace !== usual;
  const name = escapeMarkdown(`${object.kind} ${isElsewhere ? `${object.namespace}/` : ''}${object.name ?? ''}`);
  const mark = `<span class="${health}">${MARKS[health]}</span>`;
  const role = relation === 'controller' ? ' (controller)' : '';
  return `${'  '.repeat(depth)}- ${mark} **${name.trim()}**${role}: ${escapeMarkdown(state)}`;
}

function causeBlocks(finding: PodFinding, isRoot: boolean, writer: Writer): string[] {
  const { message, explanation, evidence = [], history, log, state, symptoms = [] } = finding;
  const isNew = (text: string): boolean => !message.includes(text);
  const advice = state === 'resolved' ? undefined : explanation;
  const entry = log && history && !history.sample.startsWith(message) ? history.sample.split('\n', 1)[0] : undefined;
  const wayOut = [
    ...(state === 'resolved' ? ['Resolved: the cluster no longer has this problem.'] : []),
    ...(advice && isNew(advice.cause) ? [`**Likely cause:** ${sentenceAsMarkdown(advice.cause)}`] : []),
    ...(advice ? [`**Next step:** ${sentenceAsMarkdown(advice.nextStep)}`] : []),
    ...linksOf(finding, writer),
  ];
  const facts = [
    ...(entry ? [`**Logged:** ${code(shortened(entry, MAX_ENTRY_LENGTH))}`] : []),
    ...[...new Set(evidence)].filter(isNew).map((sentence) => `**Seen:** ${sentenceAsMarkdown(sentence)}`),
    ...flatten(symptoms)
      .slice(0, MAX_SYMPTOMS)
      .map((symptom) => `**Effect:** ${sentenceAsMarkdown(symptom.message)}`),
  ];
  return [
    isRoot ? '## Root cause' : '## Also',
    `${sentenceAsMarkdown(message)} ${code(finding.code)}`,
    ...[wayOut, facts].map((lines) => lines.join('\\\n')),
  ];
}

function linksOf(finding: PodFinding, { question, workspace, link }: Writer): string[] {
  const { id, fixes = [], related = [] } = finding;
  const read = [finding, ...(flatten(finding.symptoms ?? []) as PodFinding[])].find(({ log }) => log);
  const log = read?.log && { ...read.log, context: question.context };
  const logName = log && `${log.pod} (${log.container}${log.previous ? ', before its last restart' : ''})`;
  return [
    ...fixes.map((fix) => `**Fix:** ${link(fix.title, { finding: { id, question }, fixId: fix.id })}`),
    ...related.map(({ uri, range, message }) => {
      const label = `${workspace.nameOf(uri)}:${range.start.line + 1}`;
      return `**Source:** ${link(label, { place: { uri, range } })} ${sentenceAsMarkdown(message)}`;
    }),
    ...(log && logName ? [`**Log:** ${link(logName, { log, findingId: read.history && read.id })}`] : []),
  ];
}
