import { objectKey } from '../../diagnostics/health/pods/pod';
import { escapeMarkdown, findingAsMarkdown } from '../../diagnostics/text/markdown';
import { plural } from '../../diagnostics/text/plural';
import {
  type KindReport,
  type OperatorPod,
  type OperatorReport,
  type PodFinding,
  resourceFindingsOf,
} from '../../jobs/operators/report';
import { describeKind, describeUnreadReplicas, GROUP_TITLES } from '../../jobs/operators/summaries';
import { groupBy } from '../../model/group-by';
import { describeAge } from '../../model/target/discovery';
import { type Finding, worstFirst } from '../../model/finding';
import type { Row } from '../../protocol';
import type { Workspace } from '../../sources/workspace';
import type { PodAddress } from '../../state/window/documents';

const BARS = '▁▂▃▄▅▆▇█';
const HEALTH_ORDER: readonly Row['health'][] = ['error', 'warning', 'unknown', 'unread', 'resolved', 'healthy'];
const VERDICTS: Partial<Record<NonNullable<Row['health']>, string>> = {
  warning: 'warning',
  unknown: 'reading',
  unread: 'not read',
  resolved: 'resolved',
  healthy: 'healthy',
};
/** More kinds without objects than this are folded into one row. */
const EMPTY_KINDS_SHOWN = 3;

interface RowOptions {
  readonly context: string;
  readonly now: number;
  readonly workspace: Pick<Workspace, 'nameOf'>;
  /** None of the report is current. */
  readonly isStale?: boolean;
}

/** Namespaces, their workloads, their pods and kinds, their findings: worst first at every level. */
export function operatorRows({ pods, kinds }: Pick<OperatorReport, 'pods' | 'kinds'>, options: RowOptions): Row[] {
  const kindsOf = groupBy(kinds, ({ workload }) => [objectKey(workload)]);
  const workloadRow = (members: readonly OperatorPod[], id: string): Row => {
    const { workload = { kind: '' } } = members[0] ?? {};
    const served = kindsOf.get(objectKey(workload)) ?? [];
    const children = [...sorted(members.map((pod) => podRow(pod, options))), ...kindRows(served, options)];
    const errors = errorsIn([...members.flatMap(({ findings }) => findings), ...resourceFindingsOf(served)]);
    const stale = children.some(({ isStale }) => isStale) && 'stale';
    const verdict = errors ?? VERDICTS[worstOf(children)];
    return {
      id,
      kind: 'workload',
      label: workload.name ?? '',
      // The verdict comes first, since a narrow view cuts off the rest.
      description: [stale, verdict, workload.kind, describeUnreadReplicas(members)].filter(Boolean).join(' · '),
      isStale: children.every(({ isStale }) => isStale),
      children,
    };
  };
  const namespaceRows = (some: readonly OperatorPod[]): Row[] =>
    groupRows(
      some,
      ({ namespace }) => namespace,
      (members, id) => {
        const children = groupRows(members, ({ workload }) => `${workload.kind}/${workload.name ?? ''}`, workloadRow);
        return { id, kind: 'namespace', label: id, isStale: options.isStale, children };
      },
    );
  const clients = namespaceRows(pods.filter(({ group }) => group !== 'operator'));
  const clientsRow: Row = {
    id: ':clients',
    kind: 'group',
    label: GROUP_TITLES.client,
    tooltip: 'Pods that are no operators, and whose ServiceAccount has a binding of its own.',
    health: worstOf(clients),
    isStale: options.isStale,
    children: clients,
  };
  const operators = namespaceRows(pods.filter(({ group }) => group === 'operator'));
  return clients.length > 0 ? [...operators, clientsRow] : operators;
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
  const rows = [...groupBy(pods, (pod) => [groupOf(pod)])].map(([key, members]) => rowOf(members, key));
  return sorted(rows.map((row) => ({ ...row, health: worstOf(row.children ?? []) })));
}

function kindRows(kinds: readonly KindReport[], options: RowOptions): Row[] {
  const rowsOf = (some: readonly KindReport[]): Row[] => sorted(some.map((kind) => kindRow(kind, options)));
  const empty = kinds.filter(({ count, coverage }) => count === 0 && coverage === 'all');
  if (empty.length <= EMPTY_KINDS_SHOWN) return rowsOf(kinds);
  const [label, { isStale }] = [`${empty.length} kinds`, options];
  return [
    ...rowsOf(kinds.filter((kind) => !empty.includes(kind))),
    { id: ':empty', kind: 'kind', label, description: 'no objects', isStale, children: rowsOf(empty) },
  ];
}

function kindRow(report: KindReport, options: RowOptions): Row {
  const { apiVersion, kind, coverage, failing } = report;
  const isStale = options.isStale === true || report.isStale === true;
  const children = failing
    .filter(({ findings }) => findings.length > 0)
    .map(({ namespace, name, state, findings }): Row => {
      const label = namespace ? `${namespace}/${name}` : name;
      const below = findingRows(findings, options);
      return {
        id: label,
        kind: 'resource',
        label,
        description: state,
        tooltip: bullets(findings.map(({ message }) => message)),
        health: findings.toSorted(worstFirst)[0]?.severity,
        subject: { apiVersion, kind, namespace, name },
        children: below,
      };
    });
  const own = ({ all: 'healthy', partial: 'unread', pending: 'unknown' } as const)[coverage];
  return {
    id: `${apiVersion} ${kind}`,
    kind: 'kind',
    label: kind,
    description: `${isStale ? 'stale · ' : ''}${describeKind(report)}`,
    isStale,
    tooltip: escapeMarkdown(`It serves ${kind} of ${apiVersion}.`),
    health: worstOf([{ health: own }, ...children]),
    children,
  };
}

function podRow(pod: OperatorPod, options: RowOptions): Row {
  const { namespace, name, object, findings } = pod;
  const { context } = options;
  const children = findingRows(findings, options, { context, namespace, name });
  const isStale = options.isStale === true || pod.isStale === true;
  const description = [
    ...(isStale ? ['stale'] : []),
    pod.ready ? 'Ready' : pod.status === 'Running' ? 'Not ready' : pod.status,
    ...(pod.restarts > 0 ? [plural(pod.restarts, 'restart')] : []),
    ...(pod.hasUnreadLog ? ['log not read'] : []),
    errorsIn(findings),
  ]
    .filter(Boolean)
    .join(' · ');
  const own = !pod.scanned ? 'unknown' : !pod.ready ? 'warning' : pod.hasUnreadLog ? 'unread' : 'healthy';
  return {
    id: name,
    kind: 'pod',
    label: name,
    description,
    health: worstOf([{ health: own }, ...children]),
    isStale,
    tooltip: [
      `**${escapeMarkdown(`${namespace}/${name}`)}**`,
      escapeMarkdown(`${description} · ServiceAccount ${pod.serviceAccount}`),
      `Counts as an ${pod.group === 'operator' ? 'operator' : 'API client'} because:`,
      bullets(pod.evidence),
    ].join('\n\n'),
    subject: { apiVersion: object.kind === 'Pod' ? 'v1' : 'apps/v1', kind: object.kind, namespace, name },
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
      code,
      history && `${history.count}×`,
      history?.lastSeen !== undefined && ageOf(options.now - history.lastSeen),
      history?.trend && history.count > 1 && sparkline(history.trend),
    ];
    return {
      id,
      kind: 'finding',
      label: `${state === 'resolved' ? 'Resolved: ' : ''}${finding.title ?? finding.message}`,
      description: description.filter(Boolean).join(' · '),
      tooltip: findingAsMarkdown(finding, 'hover'),
      health: state === 'resolved' ? state : finding.severity,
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

function errorsIn(findings: readonly Finding[]): string | undefined {
  const count = findings.filter(({ severity }) => severity === 'error').length;
  return count > 0 ? plural(count, 'error') : undefined;
}

function worstOf(rows: readonly Pick<Row, 'health'>[]): NonNullable<Row['health']> {
  return HEALTH_ORDER.find((health) => rows.some((row) => row.health === health)) ?? 'healthy';
}

function sorted(rows: readonly Row[]): Row[] {
  const rank = ({ health }: Row): number => HEALTH_ORDER.indexOf(health);
  return rows.toSorted((a, b) => rank(a) - rank(b) || a.label.localeCompare(b.label));
}

/** Gives no seconds, because a row that changes every second cannot be read or hovered. */
function ageOf(ms: number): string {
  return ms < 60_000 ? 'now' : describeAge(ms);
}

function sparkline(counts: readonly number[]): string {
  const most = Math.max(1, ...counts);
  return counts.map((count) => BARS.charAt(Math.ceil((count / most) * (BARS.length - 1)))).join('');
}

function bullets(sentences: readonly string[]): string {
  return sentences.map((sentence) => `- ${escapeMarkdown(sentence)}`).join('\n');
}
