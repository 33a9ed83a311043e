import { someOf } from '../../diagnostics/text/lists';
import type { Fix, History } from '../../model/finding';
import { groupBy } from '../../model/group-by';
import type { Range } from '../../yaml/text';
import { nameOf } from '../io/command-files';
import { colors, printable } from '../io/terminal';
import type { Excerpt } from './excerpts';
import { timeOf } from './json';
import type { Report, Reported, Section } from './report';
import { PAINT, summaryLines } from './summary';

const MARKS = { passed: colors.green('✓'), failed: colors.red('✗'), skipped: colors.dim('-') };

export function textReport(report: Report): string {
  const body = report.sections
    ? [...report.sections.flatMap(sectionLines), '']
    : withRepeats(report.findings).flatMap(repeatLines);
  return [...body, ...summaryLines(report)].join('\n').trimStart();
}

/** A kind that is not served is one fault, however many objects have it. */
function withRepeats(findings: readonly Reported[]): Reported[][] {
  const keyOf = (finding: Reported): unknown => {
    const { code, severity, facts, history, message } = finding;
    // Later sentences name the object, and the first one names the target.
    const fault = [severity, facts?.apiVersion, facts?.kind, message.split('. ', 1)];
    return code === 'kind-not-served' && !history ? JSON.stringify(fault) : finding;
  };
  return [...groupBy(findings, (finding) => [keyOf(finding)]).values()];
}

function repeatLines(same: readonly Reported[]): string[] {
  const [first, ...others] = same;
  if (!first) return [];
  const places = someOf(others.map(({ file = '', range }) => (range ? `${file}:${range.start.line + 1}` : file)));
  const count = others.length > 0 ? labelled('count', `${same.length} objects; the others are at ${places}`) : [];
  return [...findingLines(first), ...indent(count), ''];
}

function sectionLines({ title, outcome, heading, notes, findings }: Section): string[] {
  const below = [...notes.map((note) => colors.dim(printable(note))), ...findings.flatMap(findingLines)];
  return [
    ...(title ? ['', colors.bold(title)] : []),
    `${MARKS[outcome]} ${colors.bold(printable(heading))}`,
    ...indent(below),
  ];
}

export function findingLines(finding: Reported): string[] {
  const { file, range, severity, code, message, excerpt, history, explanation, state } = finding;
  const place = file
    ? `${printable(file)}${range ? `:${range.start.line + 1}:${range.start.character + 1}` : ''}: `
    : '';
  const unsaid = (sentence?: string): string | undefined =>
    sentence && message.includes(sentence) ? undefined : sentence;
  const details = [
    ...(range && excerpt ? excerptLines(excerpt, range, PAINT[severity]) : []),
    ...(history ? historyLines(history) : []),
    ...(state === 'resolved'
      ? []
      : [...labelled('cause', unsaid(explanation?.cause)), ...labelled('next', explanation?.nextStep)]),
    ...labelled('state', state === 'unverified' ? undefined : state),
    ...(finding.evidence ?? []).flatMap((sentence) => labelled('seen', unsaid(sentence))),
    ...(finding.related ?? []).flatMap((at) =>
      labelled('see', `${nameOf(at.uri)}:${at.range.start.line + 1} ${at.message}`),
    ),
    ...(finding.symptoms ?? []).flatMap((symptom) => labelled('effect', `${symptom.message} [${symptom.code}]`)),
    ...fixLines(finding.fixes?.filter(({ alternative }) => !alternative) ?? []),
  ];
  return [
    `${colors.bold(place)}${PAINT[severity](severity)}: ${printable(message)} ${colors.dim(`[${code}]`)}`,
    ...indent(details),
  ];
}

function excerptLines({ text, mark }: Excerpt, { start }: Range, paint: (text: string) => string): string[] {
  const number = String(start.line + 1);
  const shown = `${colors.dim(`${number} |`)} ${printable(text)}`;
  if (!mark) return [shown];
  const carets = ' '.repeat(mark.start) + paint('^'.repeat(Math.max(1, mark.end - mark.start)));
  return [shown, `${colors.dim(`${' '.repeat(number.length)} |`)} ${carets}`];
}

function historyLines({ sample, count, firstSeen, lastSeen }: History): string[] {
  const times = [...new Set([firstSeen, lastSeen].map((ms) => timeOf(ms)?.replace(/\.\d+/, '')))].filter(Boolean);
  const when = times.length > 0 ? `, ${times.join(' to ')}` : '';
  return [colors.dim(`| ${printable(sample)}`), ...labelled('count', `${count}${when}`)];
}

/** A new document is printed only where no file can take the fix. */
function fixLines(fixes: readonly Fix[]): string[] {
  const hasEdits = fixes.some(({ edits }) => Object.keys(edits).length > 0);
  return fixes.flatMap(({ title, newDocument }) => {
    const lines = hasEdits ? undefined : newDocument?.trimEnd().split('\n');
    return [...labelled('fix', title), ...indent(indent(lines?.map(printable) ?? []))];
  });
}

function labelled(label: string, text: string | undefined): string[] {
  return text ? [`${colors.cyan(`${label}:`.padEnd(7))} ${printable(text)}`] : [];
}

function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
