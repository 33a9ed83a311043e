import stringWidth from 'string-width';
import { plural } from '../../diagnostics/text/plural';
import { maskSecrets } from '../../diagnostics/text/secrets';
import type { Fix, History } from '../../model/finding';
import type { Range } from '../../yaml/text';
import { nameOf } from '../io/command-files';
import { colors, printable } from '../io/terminal';
import { timeOf } from './json';
import { type Report, type Reported, type Section, withSymptoms } from './report';

const EXCERPT_WIDTH = 140;
const PAINT = { error: colors.red, warning: colors.yellow, info: colors.blue };
const MARKS = { passed: colors.green('✓'), failed: colors.red('✗'), skipped: colors.dim('-') };

export function textReport(report: Report): string {
  const body = report.sections
    ? [...report.sections.flatMap(sectionLines), '']
    : report.findings.flatMap((finding) => [...findingLines(finding), '']);
  return [...body, summary(report), ...(report.hint ? [printable(report.hint)] : [])].join('\n').trimStart();
}

function summary({ findings, failures, unchecked = [], notDryRun = [], unread, scope }: Report): string {
  const all = withSymptoms(findings);
  const counts = (['error', 'warning', 'info'] as const).flatMap((severity) => {
    const { length } = all.filter((finding) => finding.severity === severity);
    return length > 0 ? [PAINT[severity](plural(length, severity === 'info' ? 'note' : severity))] : [];
  });
  const gaps = [
    unchecked.length > 0 ? ' Not everything could be rendered.' : '',
    notDryRun.length > 0 ? ' The dry run did not cover everything.' : '',
    unread ? ' Not everything could be looked up in a cluster.' : '',
  ];
  const caveat = failures.length > 0 ? ' The job is incomplete.' : gaps.join('');
  const none = caveat ? 'No findings' : colors.green('No findings');
  return `${counts.join(', ') || none} in ${printable(scope)}.${caveat}`;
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
  const { file, range, severity, code, message, sourceLine, history, explanation, state } = finding;
  const place = file
    ? `${printable(file)}${range ? `:${range.start.line + 1}:${range.start.character + 1}` : ''}: `
    : '';
  const unsaid = (sentence?: string): string | undefined =>
    sentence && message.includes(sentence) ? undefined : sentence;
  const details = [
    ...(range && sourceLine !== undefined ? excerpt(sourceLine, range, PAINT[severity]) : []),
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
    ...fixLines(finding.fixes ?? []),
  ];
  return [
    `${colors.bold(place)}${PAINT[severity](severity)}: ${printable(message)} ${colors.dim(`[${code}]`)}`,
    ...indent(details),
  ];
}

function excerpt(line: string, { start, end }: Range, paint: (text: string) => string): string[] {
  const from = start.character < EXCERPT_WIDTH / 2 ? 0 : start.character - EXCERPT_WIDTH / 4;
  const to = from + EXCERPT_WIDTH;
  const masked = maskSecrets(line.slice(0, to + EXCERPT_WIDTH));
  const number = String(start.line + 1);
  const shown = `${colors.dim(`${number} |`)} ${printable(masked.slice(from, to))}`;
  // Masking may have moved the place.
  if (!masked.startsWith(line.slice(0, start.character))) return [shown];
  const last = Math.min(end.line === start.line ? end.character : line.length, to);
  const before = ' '.repeat(stringWidth(printable(line.slice(from, start.character))));
  const carets = '^'.repeat(Math.max(1, stringWidth(printable(line.slice(start.character, last)))));
  return [shown, `${colors.dim(`${' '.repeat(number.length)} |`)} ${before}${paint(carets)}`];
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
