import { escapeMarkdown, findingAsMarkdown } from '../diagnostics/text/markdown';
import { plural } from '../diagnostics/text/plural';
import type { OperatorPod, PodFinding } from '../jobs/operators/report';
import { describeAge } from '../model/target/discovery';
import { type Finding, worstFirst } from '../model/finding';
import type { Row } from '../protocol';
import type { Workspace } from '../sources/workspace';
import type { PodAddress } from '../state/documents';

const BARS = '▁▂▃▄▅▆▇█';
const HEALTH_ORDER: readonly Row['health'][] = ['error', 'warning', 'unknown', 'healthy'];

interface RowOptions {
  readonly context: string;
  readonly now: number;
  readonly workspace: Pick<Workspace, 'nameOf'>;
}

/** Namespaces, their workloads, their pods, their findings: worst first at every level. */
export function operatorRows(pods: readonly OperatorPod[], options: RowOptions): Row[] {
  const workloadRows = (inNamespace: readonly OperatorPod[]): Row[] =>
    groupRows(
      inNamespace,
      ({ workload }) => `${workload.kind}/${workload.name ?? ''}`,
      (members, id) => {
        const [kind, label = ''] = id.split('/');
        return {
          id,
          kind: 'workload',
          label,
          description: kind,
          children: sorted(members.map((pod) => podRow(pod, options))),
        };
      },
    );
  return groupRows(
    pods,
    ({ namespace }) => namespace,
    (members, id) => {
      return { id, kind: 'namespace', label: id, children: workloadRows(members) };
    },
  );
}

export function clusterRow(findings: readonly Finding[], options: RowOptions): Row {
  const children = findingRows(findings.toSorted(worstFirst), options);
  return {
    id: ':cluster',
    kind: 'cluster',
    label: 'Cluster',
    description: 'last diagnosis',
    health: worstOf(children),
    children,
  };
}

export function omissionsRow(omissions: readonly string[]): Row {
  const children = omissions.map((text): Row => ({
    id: text,
    kind: 'note',
    label: text,
    tooltip: escapeMarkdown(text),
  }));
  const tooltip = bullets(omissions);
  return {
    id: ':omissions',
    kind: 'note',
    label: 'Left out',
    description: 'what could not be read',
    tooltip,
    children,
  };
}

function groupRows(
  pods: readonly OperatorPod[],
  groupOf: (pod: OperatorPod) => string,
  rowOf: (members: readonly OperatorPod[], key: string) => Row,
): Row[] {
  const rows = [...new Set(pods.map(groupOf))].map((key) =>
    rowOf(
      pods.filter((pod) => groupOf(pod) === key),
      key,
    ),
  );
  return sorted(rows.map((row) => ({ ...row, health: worstOf(row.children ?? []) })));
}

function podRow(pod: OperatorPod, options: RowOptions): Row {
  const { namespace, name, findings } = pod;
  const { context } = options;
  const children = findingRows(findings, options, { context, namespace, name });
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const description = [
    pod.ready ? 'Ready' : pod.status === 'Running' ? 'Not ready' : pod.status,
    ...(pod.restarts > 0 ? [plural(pod.restarts, 'restart')] : []),
    ...(errors > 0 ? [plural(errors, 'error')] : []),
  ].join(' · ');
  const own = pod.scanned ? (pod.ready ? 'healthy' : 'warning') : 'unknown';
  return {
    id: name,
    kind: 'pod',
    label: name,
    description,
    health: worstOf([{ health: own }, ...children]),
    tooltip: [
      `**${escapeMarkdown(`${namespace}/${name}`)}**`,
      escapeMarkdown(`${description} · ServiceAccount ${pod.serviceAccount}`),
      'Counts as an operator because:',
      bullets(pod.evidence),
    ].join('\n\n'),
    logs: pod.containers.flatMap(({ name: container, restarts }) =>
      (restarts > 0 ? [false, true] : [false]).map((previous) => ({
        context,
        namespace,
        pod: name,
        container,
        previous,
      })),
    ),
    children,
  };
}

function findingRows(findings: readonly PodFinding[], options: RowOptions, pod?: PodAddress): Row[] {
  return findings.map((finding) => {
    const { id, code, history, log, state, fixes = [], related = [], symptoms = [] } = finding;
    const address = { id, pod };
    const description = [
      state === 'resolved' && 'resolved',
      code,
      history && `${history.count}×`,
      history?.lastSeen !== undefined && ageOf(options.now - history.lastSeen),
      history?.trend && history.count > 1 && sparkline(history.trend),
    ];
    return {
      id,
      kind: 'finding',
      label: finding.title ?? finding.message,
      description: description.filter(Boolean).join(' · '),
      tooltip: findingAsMarkdown(finding, 'hover'),
      health: state === 'resolved' ? 'healthy' : finding.severity,
      logs: log && [{ ...log, context: options.context }],
      finding: address,
      fixes: fixes.map(({ id, title }) => ({ id, title })),
      children: [
        ...fixes.map(({ id, title }): Row => ({
          id,
          kind: 'fix',
          label: title,
          tooltip: escapeMarkdown(title),
          finding: address,
          fixes: [{ id, title }],
        })),
        ...related.map(({ uri, range, message }): Row => {
          const label = `${options.workspace.nameOf(uri)}:${range.start.line + 1}`;
          return { id: label, kind: 'place', label, description: message, place: { uri, range } };
        }),
        ...findingRows(
          symptoms.map((symptom) => ({ log, ...symptom })),
          options,
          pod,
        ),
      ],
    };
  });
}

function worstOf(rows: readonly Pick<Row, 'health'>[]): Row['health'] {
  return HEALTH_ORDER.find((health) => rows.some((row) => row.health === health)) ?? 'healthy';
}

function sorted(rows: readonly Row[]): Row[] {
  const rank = ({ health }: Row): number => HEALTH_ORDER.indexOf(health);
  return rows.toSorted((a, b) => rank(a) - rank(b) || a.label.localeCompare(b.label));
}

/** Gives no seconds, because a row that changes every second cannot be read or hovered. */
function ageOf(ms: number): string {
  return ms < 60_000 ? 'just now' : `${describeAge(ms)} ago`;
}

function sparkline(counts: readonly number[]): string {
  const most = Math.max(1, ...counts);
  return counts.map((count) => BARS.charAt(Math.ceil((count / most) * (BARS.length - 1)))).join('');
}

function bullets(sentences: readonly string[]): string {
  return sentences.map((sentence) => `- ${escapeMarkdown(sentence)}`).join('\n');
}
