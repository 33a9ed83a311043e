import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Location, Log, Notification, ReportingDescriptor, Result } from 'sarif';
import { version } from '../../../package.json';
import { textOf } from '../../diagnostics/codes/texts';
import { describeReasons } from '../../jobs/check/summary';
import type { Code } from '../../model/codes';
import { nameOf } from '../io/command-files';
import { gapsOf, type Report, type Reported, withSymptoms } from './report';
import { repositoryPathOf } from './repository-path';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;
const FIRST_CHARACTER = { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } };

export function sarifReport(report: Report): Log {
  const { findings, failures, omissions = [], summary, baseline } = report;
  const all = withSymptoms(findings);
  const codes = [...new Set(all.map(({ code }) => code))].sort();
  const resultOf = (finding: Reported): Result => ({
    ruleId: finding.code,
    ruleIndex: codes.indexOf(finding.code),
    level: LEVELS[finding.severity],
    message: { text: literal(finding.message) },
    locations: [locationOf(finding)],
    // This is the only fingerprint that GitHub reads. An id outlives moved lines, and so the alert does.
    partialFingerprints: { primaryLocationLineHash: `${finding.id}:1` },
    relatedLocations:
      finding.rendering && finding.related?.map(({ uri, range }) => locationOf({ file: nameOf(uri), range })),
    occurrenceCount: finding.history?.count,
  });
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'kube-triage', version, rules: codes.map(ruleOf) } },
        invocations: [
          {
            executionSuccessful: failures.length === 0,
            toolExecutionNotifications: [
              ...failures.map((text) => notification('error', text)),
              ...[...(summary ? describeReasons(summary) : []), ...gapsOf(report), ...omissions].map((text) =>
                notification('warning', text),
              ),
            ],
          },
        ],
        columnKind: 'utf16CodeUnits',
        results: all.map(resultOf),
        properties: summary && { summary, baseline },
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

function ruleOf(code: Code): ReportingDescriptor {
  const { meaning, nextStep } = textOf(code);
  const plain = (markdown: string): string =>
    markdown.replace(/\[([^\]]*)\]\([^)]*\)|\\(.)|\*\*|`/g, (_markup, label?: string, escaped?: string) =>
      (label ?? escaped ?? '').replaceAll('`', ''),
    );
  const [sentence = ''] = plain(meaning).split(/(?<=\.) (?=[A-Z])/);
  return {
    id: code,
    shortDescription: { text: sentence },
    fullDescription: { text: plain(meaning) },
    help: { text: plain(`${meaning}\n\n${nextStep}`), markdown: `${meaning}\n\n**What to do:** ${nextStep}` },
    properties: { tags: ['kubernetes'] },
  };
}

/** Code scanning refuses a result without a file, so what lies only in a cluster gets a path under `cluster/`. */
function locationOf({ file, range = FIRST_CHARACTER, object }: Pick<Reported, 'file' | 'range' | 'object'>): Location {
  const name = object && [object.kind, object.namespace, object.name].filter(Boolean).join('/');
  const path = file === undefined ? ['cluster', name].filter(Boolean).join('/') : repositoryPathOf(file);
  return {
    physicalLocation: {
      artifactLocation: {
        uri: isAbsolute(path) ? pathToFileURL(path).href : path.split('/').map(encodeURIComponent).join('/'),
      },
      region: {
        startLine: range.start.line + 1,
        startColumn: range.start.character + 1,
        endLine: range.end.line + 1,
        endColumn: range.end.character + 1,
      },
    },
    ...(name && { logicalLocations: [{ fullyQualifiedName: name, kind: 'resource' }] }),
  };
}
