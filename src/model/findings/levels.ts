import type { Finding, Severity } from '../finding';

/** By code: the severity that the user chose, or `off`. Any other value counts as unset. */
export type Levels = ReadonlyMap<string, unknown>;

/** The findings at those levels, less the ones that are turned off. */
export function withLevels<T extends Finding>(findings: readonly T[], levels: Levels): T[] {
  return findings.flatMap((finding) => {
    const level = levels.get(finding.code);
    const symptoms = finding.symptoms && withLevels(finding.symptoms, levels);
    if (level === 'off') return [];
    const severity = isSeverity(level) && finding.state !== 'resolved' ? level : finding.severity;
    return [{ ...finding, severity, symptoms }];
  });
}

function isSeverity(value: unknown): value is Severity {
  return value === 'error' || value === 'warning' || value === 'info';
}
