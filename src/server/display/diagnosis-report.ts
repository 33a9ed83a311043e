import type { Diagnosis, Step } from '../../diagnostics/connection/diagnosis';
import { escapeMarkdown, findingAsMarkdown } from '../../diagnostics/text/markdown';
import { plural } from '../../diagnostics/text/plural';
import { clockTime } from './answer-report';

const MARKS = { passed: '✓', failed: '✗', skipped: '–' };

/** The outcome and the findings come first, then a table of the doctor's steps. */
export function diagnosisAsMarkdown({ context, server, usable, steps }: Diagnosis): string {
  const findings = steps.flatMap((step) => step.findings);
  const subject = escapeMarkdown(context ?? 'The cluster');
  const outcome = usable
    ? `can be used${findings.length > 0 ? `, with ${plural(findings.length, 'finding')}` : ''}`
    : 'cannot be used';
  return [
    `# ${subject} ${outcome}`,
    server ? `${escapeMarkdown(server)}, at ${clockTime(Date.now())}` : `At ${clockTime(Date.now())}`,
    ...findings.map((finding) => findingAsMarkdown(finding, 'hover').replace(/^/gm, '> ')),
    '## Steps',
    ['| Step | Outcome | Evidence |', '| --- | --- | --- |', ...steps.map(stepRow)].join('\n'),
  ].join('\n\n');
}

function stepRow({ name, outcome, evidence, findings }: Step): string {
  const sentences = [...findings.map(({ message }) => message), ...evidence].join(' ').replace(/\s+/g, ' ');
  const result = `${MARKS[outcome]}\u00a0${outcome}`;
  return `| ${escapeMarkdown(name)} | ${outcome === 'failed' ? `**${result}**` : result} | ${escapeMarkdown(sentences)} |`;
}
