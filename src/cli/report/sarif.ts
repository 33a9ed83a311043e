import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Location, Log, Notification, Result } from 'sarif';
import { version } from '../../../package.json';
import { nameOf } from '../io/command-files';
import { gapsOf, type Report, type Reported, withSymptoms } from './report';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

export function sarifReport(report: Report): Log {
  const { findings, failures, omissions = [] } = report;
  const all = withSymptoms(findings);
  const codes = [...new Set(all.map(({ code }) => code))].sort();
  const resultOf = (finding: Reported): Result => ({
    ruleId: finding.code,
    ruleIndex: codes.indexOf(finding.code),
    level: LEVELS[finding.severity],
    message: { text: literal(finding.message) },
    locations: locationsOf(finding),
    relatedLocations:
      finding.rendering && finding.related?.flatMap(({ uri, range }) => locationsOf({ file: nameOf(uri), range })),
    occurrenceCount: finding.history?.count,
  });
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'kube-triage', version, rules: codes.map((id) => ({ id })) } },
        invocations: [
          {
            executionSuccessful: failures.length === 0,
            toolExecutionNotifications: [
              ...failures.map((text) => notification('error', text)),
              ...[...gapsOf(report), ...omissions].map((text) => notification('warning', text)),
            ],
          },
        ],
        columnKind: 'utf16CodeUnits',
        results: all.map(resultOf),
      },
    ],
  };
}

function notification(level: Notification.level, text: string): Notification {
  return { level, message: { text: literal(text) } };
}

/** In a SARIF message, brackets make a link and braces a placeholder. */
function literal(text: string): string {
  return text.replace(/\[([^[\]]*)\](?=\()/g, '\\[$1\\]').replace(/\{\d+\}/g, '{$&}');
}

function locationsOf({ file, range, object }: Pick<Reported, 'file' | 'range' | 'object'>): Location[] {
  const name = object && [object.kind, object.namespace, object.name].filter(Boolean).join('/');
  const location: Location = {
    ...(file && {
      physicalLocation: {
        artifactLocation: {
          uri: isAbsolute(file) ? pathToFileURL(file).href : file.split(sep).map(encodeURIComponent).join('/'),
        },
        region: range && {
          startLine: range.start.line + 1,
          startColumn: range.start.character + 1,
          endLine: range.end.line + 1,
          endColumn: range.end.character + 1,
        },
      },
    }),
    ...(name && { logicalLocations: [{ fullyQualifiedName: name, kind: 'resource' }] }),
  };
  return file || name ? [location] : [];
}
