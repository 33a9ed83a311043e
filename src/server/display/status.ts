import { escapeMarkdown } from '../../diagnostics/text/markdown';
import type { TargetStatus } from '../../jobs/open-target';
import type { Code } from '../../model/codes';
import { describeAge, describeBasis, describeMissingSchemas, describeNearest } from '../../model/target/discovery';
import type { Status } from '../../protocol';

const PROBLEM_LABELS: Partial<Record<Code, string>> = {
  'no-kubeconfig': 'no kubeconfig',
  'kubeconfig-invalid': 'invalid kubeconfig',
  'credential-plugin-failed': 'login failed',
  'apiserver-unreachable': 'unreachable',
  'tls-untrusted': 'untrusted certificate',
  'not-kubernetes': 'not Kubernetes',
  unauthorized: 'login refused',
};

export function stateOf({ state, problem }: TargetStatus): Exclude<Status['state'], 'bug' | 'saved' | 'unusable'> {
  return state === 'failed' && problem?.code === 'no-kubeconfig' ? 'no-kubeconfig' : state;
}

export function statusOf(status: TargetStatus): Status {
  if (status.isSaved) return savedStatusOf(status);
  const { state, context, server, namespace, problem, basis, withoutSchema = [] } = status;
  const condition = state === 'failed' && problem ? (PROBLEM_LABELS[problem.code] ?? 'failing') : state;
  const cached = basis?.source === 'cache' && state !== 'connecting' ? `, cached ${describeAge(basis.ageMs)} ago` : '';
  const paragraphs = [
    problem?.message,
    problem?.explanation?.nextStep,
    server && `${server}, namespace ${namespace ?? 'default'}`,
    basis && `Manifests are checked against ${describeBasis(basis)}.`,
    state === 'connected' && withoutSchema.length > 0 && describeMissingSchemas(withoutSchema),
    status.unread,
    state === 'offline' && 'Click to go online.',
  ];
  return {
    state: stateOf(status),
    label: state === 'connected' && context ? context : `${context ?? 'Kube Triage'}: ${condition}${cached}`,
    tooltip: [
      `**Kube Triage: ${condition}**`,
      ...paragraphs.flatMap((text) => (text ? escapeMarkdown(text) : [])),
    ].join('\n\n'),
  };
}

function savedStatusOf({ basis, problem }: TargetStatus): Status {
  const name =
    basis?.source === 'snapshot' ? basis.file.slice(basis.file.lastIndexOf('/') + 1) : basis && describeBasis(basis);
  const paragraphs = [
    problem?.message,
    basis && `This file is checked against ${describeBasis(basis)}, with no request to a cluster.`,
    basis && describeNearest(basis),
  ];
  return {
    state: problem ? 'unusable' : 'saved',
    label: problem ? 'Kube Triage: unusable target' : (name ?? 'Kube Triage'),
    tooltip: ['**Kube Triage**', ...paragraphs.flatMap((text) => (text ? escapeMarkdown(text) : []))].join('\n\n'),
  };
}

/** Keeps what the status says of the cluster, since the bug says nothing about it. */
export function withBug(status: Status | undefined): Status {
  const headline = 'Kube Triage hit a bug';
  const advice =
    'Some results may be missing or out of date. Click to see the stack trace. Refresh clears this notice.';
  return {
    state: 'bug',
    label: status ? `${headline} · ${status.label.replace(/^Kube Triage: /, '')}` : headline,
    tooltip: [`**${headline}**`, advice, ...(status ? ['---', status.tooltip] : [])].join('\n\n'),
  };
}
