import type { KubeObject } from '../../../model/object';
import type { Problem, Proposal } from '../../../model/rule';
import { allOf } from '../../text/lists';
import { type Forbidden, forbiddenIn } from './forbidden';
import { changesAdding, missingFrom } from './missing';
import { mayBeWindows, type Pod, podOf } from './pod';
import { type Policy, policyOf } from './policy';

interface Namespace {
  readonly name: string;
  readonly labels: Readonly<Partial<Record<string, string>>>;
  /** Where the labels were read: a context's name, or a file. */
  readonly source: string;
}

type Violation = Pick<Problem, 'message' | 'path' | 'on' | 'fixes'>;

/** What Pod Security admission would hold against the pods of a workload, which it accepts whatever they are like. */
export function checkPodSecurity(
  object: KubeObject,
  namespace: Namespace,
  minorVersion: number | undefined,
): Problem[] {
  const policy = policyOf(namespace.labels, minorVersion);
  const pod = policy && podOf(object);
  if (!policy || !pod) return [];
  const enforces = `Namespace ${namespace.name} (${namespace.source}) enforces ${policy.level} Pod Security`;
  const violations = [
    ...forbiddenIn(pod, policy).map((forbidden) => forbiddenValue(forbidden, enforces)),
    ...missingSettings(pod, policy, enforces),
  ];
  const facts = { namespace: namespace.name, level: policy.level };
  return violations.map((violation) => ({ code: 'pod-security', severity: 'warning', facts, ...violation }));
}

function forbiddenValue({ field, what, advice, allowed }: Forbidden, enforces: string): Violation {
  const wayOut = advice ?? (allowed === undefined ? 'Remove it' : `Set it to ${String(allowed)}`);
  const message = `${enforces}, which forbids ${what}. ${wayOut}, or deploy to a namespace that allows this.`;
  if (allowed === undefined) return { ...field.reportedAt, message };
  const title = `Set ${field.key} to ${String(allowed)}`;
  const fix: Proposal = { title, changes: [{ op: 'set', path: field.path, value: allowed }], safe: false };
  return { ...field.reportedAt, message, fixes: [fix] };
}

function missingSettings(pod: Pod, policy: Policy, enforces: string): Violation[] {
  const lacking = pod.containers
    .map((container) => ({ container, settings: missingFrom(container, pod, policy) }))
    .filter(({ settings }) => settings.length > 0);
  const all = lacking.flatMap(({ settings }) => settings);
  // A Windows pod may not have Linux's settings, though the standards demand them before 1.25.
  const isPossible = !mayBeWindows(pod) || policy.version >= 25;
  // It is not safe: an image that runs as root, or that needs a capability, no longer starts.
  const fix = {
    title: 'Add the settings that restricted Pod Security needs',
    changes: changesAdding(all),
    safe: false,
  };
  return lacking.map(({ container, settings }) => {
    const [name, context] = [container.get('name'), container.get('securityContext')];
    const subject = name.text === undefined ? 'this container' : `container ${name.text}`;
    const needs = allOf(settings.map(({ text }) => text));
    return {
      ...(context.node ? { path: context.path, on: 'key' } : name.reportedAt),
      message: `${enforces}, so the pod is refused. Give ${subject} ${needs} in its securityContext.`,
      fixes: isPossible ? [fix] : undefined,
    };
  });
}
