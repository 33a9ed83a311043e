// The lines that end a report.
import { plural } from '../../diagnostics/text/plural';
import { describeCounts, describeReasons } from '../../jobs/check/summary';
import { colors, printable } from '../io/terminal';
import { type BaselineCounts, type Report, withSymptoms } from './report';

export const PAINT = { error: colors.red, warning: colors.yellow, info: colors.blue };

export function summaryLines(report: Report): string[] {
  const { summary, baseline, hint } = report;
  const excluded = summary?.excludedFiles ? ` ${plural(summary.excludedFiles, 'file')} excluded.` : '';
  const more = [
    ...(summary ? [describeCounts(summary) + excluded, ...describeReasons(summary).map((line) => `  ${line}`)] : []),
    ...(baseline ? [describeBaseline(baseline)] : []),
    ...(hint ? [hint] : []),
  ];
  return [verdict(report), ...more.map(printable)];
}

function verdict(report: Report): string {
  const { findings, failures, unchecked = [], notDryRun = [], unread, scope, summary, baseline } = report;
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
  const none = baseline?.accepted ? 'No new findings' : 'No findings';
  const isClean = !caveat && !summary?.unchecked;
  return `${counts.join(', ') || (isClean ? colors.green(none) : none)} in ${printable(scope)}.${caveat}`;
}

function describeBaseline({ accepted, stale }: BaselineCounts): string {
  const entries = stale === 1 ? '1 entry no longer matches' : `${stale} entries no longer match`;
  return `The baseline accepts ${plural(accepted, 'finding')}.${stale > 0 ? ` ${entries}: write it again.` : ''}`;
}
