// The workflow commands that GitHub Actions shows as annotations on a pull request's lines.
import { describeCounts, describeReasons } from '../../jobs/check/summary';
import { printable } from '../io/terminal';
import { type Report, type Reported, withSymptoms } from './report';
import { repositoryPathOf } from './repository-path';
import { summaryLines } from './summary';

const COMMANDS = { error: 'error', warning: 'warning', info: 'notice' } as const;

export function githubReport(report: Report): string {
  const { findings, failures, summary, omissions = [] } = report;
  const unchecked = summary?.unchecked ? [[describeCounts(summary), ...describeReasons(summary)].join(' ')] : [];
  const title = 'Kube Triage';
  return [
    ...withSymptoms(findings).map(annotationOf),
    ...[...unchecked, ...omissions].map((text) => command('notice', { title }, text)),
    ...failures.map((text) => command('error', { title }, text)),
    // The runner also obeys `##[name]`, anywhere in a line.
    ...summaryLines(report).map((line) => line.replaceAll('##[', '## [')),
  ].join('\n');
}

function annotationOf({ file, range, severity, code, message, object }: Reported): string {
  const isOneLine = range?.start.line === range?.end.line;
  const isInFile = file !== undefined && file !== '-';
  const place = isInFile && {
    file: repositoryPathOf(file),
    ...(range && { line: range.start.line + 1, endLine: range.end.line + 1 }),
    // GitHub takes columns only within one line.
    ...(range && isOneLine && { col: range.start.character + 1, endColumn: range.end.character + 1 }),
  };
  const subject =
    !isInFile && object ? `${[object.kind, object.namespace, object.name].filter(Boolean).join('/')}: ` : '';
  return command(COMMANDS[severity], { ...place, title: code }, subject + message);
}

function command(name: string, properties: Readonly<Record<string, string | number>>, message: string): string {
  const escaped = (text: string, special: RegExp): string => printable(text.replace(special, encodeURIComponent));
  const list = Object.entries(properties).map(([key, value]) => `${key}=${escaped(String(value), /[%\r\n:,]/g)}`);
  return `::${name} ${list.join(',')}::${escaped(message, /[%\r\n]/g)}`;
}
