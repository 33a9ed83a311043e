// What an object of any kind says of itself, by Kubernetes' API conventions.
import { type Finding, worstFirst } from '../../../model/finding';
import { describeAge } from '../../../model/target/discovery';
import { asObject, type JsonObject } from '../../../model/target/json';
import { allOf } from '../../text/lists';
import type { ObjectState } from './chain';
import { type Complaint, complaintsOf, summaryOf } from './conditions';
import { nameOf, numberAt, objectsAt, textAt, textsAt, timeAt, valueAt } from './fields';
import { GRACE_MS, knownCause, liveFinding, quoted, sentence } from './live-finding';

/** Provisioning can take this long and be well. */
const PASSING_MS = 30 * 60_000;

export interface StatusFacts {
  /** Whether a controller is meant to write a status for this kind. Undefined where that is not known. */
  readonly hasStatus: boolean | undefined;
  readonly now: number;
}

export interface Status extends ObjectState {
  /** The cause comes first. While the object is `progressing`, they are warnings. */
  readonly findings: Finding[];
}

export function statusOf(object: JsonObject, facts: StatusFacts): Status {
  const deleted = timeAt(object, 'metadata', 'deletionTimestamp');
  if (deleted !== undefined) {
    const stuck = stuckFinalizer(object, facts.now - deleted);
    return stuck.length > 0
      ? withState('Terminating', stuck)
      : { health: 'progressing', state: 'Terminating', findings: [] };
  }
  const complaints = complaintsOf(object);
  const failed = complaintFindings(object, complaints, facts.now);
  const unseen = notReconciled(object, facts);
  const [first] = complaints;
  if (first && failed.length > 0) {
    const state = quoted(`${first.label}${first.reason && ` (${first.reason})`}`);
    return withState(state, [...unseen, ...failed]);
  }
  if (unseen.length > 0) return withState('not reconciled', unseen);
  return {
    health: 'healthy',
    state: isPaused(object) ? 'suspended' : quoted(summaryOf(object) ?? 'exists'),
    findings: [],
  };
}

export function hasNoStatus(object: JsonObject): boolean {
  return Object.keys(asObject(object.status) ?? {}).length === 0;
}

export function isPaused(object: JsonObject): boolean {
  return ['suspend', 'paused'].some((key) => valueAt(object, 'spec', key) === true);
}

export function withState(state: string, findings: readonly Finding[]): Status {
  if (findings.length === 0) return { health: 'healthy', state, findings: [] };
  const health = findings.some(({ severity }) => severity === 'error') ? 'failing' : 'progressing';
  return { health, state, findings: findings.toSorted(worstFirst) };
}

function stuckFinalizer(object: JsonObject, ageMs: number): Finding[] {
  const finalizers = [...textsAt(object, 'metadata', 'finalizers'), ...textsAt(object, 'spec', 'finalizers')];
  // A pod's deletion time is the end of its grace period, so it may lie ahead.
  if (finalizers.length === 0 || ageMs < -1000) return [];
  const names = `${finalizers.length > 1 ? 'finalizers' : 'finalizer'} ${allOf(finalizers.map(quoted))}`;
  const remaining = objectsAt(object, 'status', 'conditions').flatMap((condition) =>
    condition.status === 'True' && /Remaining|Fail|Delet|Terminat/.test(textAt(condition, 'type') ?? '')
      ? (textAt(condition, 'message') ?? [])
      : [],
  );
  return [
    liveFinding(object, {
      code: 'stuck-finalizer',
      severity: ageMs < GRACE_MS ? 'warning' : 'error',
      title: 'Deletion waits for a finalizer',
      message: `${nameOf(object)} was deleted ${describeAge(ageMs)} ago, and still waits for the ${names}.`,
      facts: { finalizer: finalizers.join(', ') },
      evidence: [...remaining, ...complaintsOf(object).map(({ message }) => message)]
        .filter((text, index, all) => text && all.indexOf(text) === index)
        .map(quoted),
      explanation: {
        meaning: 'An object stays until each of its finalizers has been removed by the controller that added it.',
        cause: 'That controller is gone, or its clean-up fails or waits for something.',
        nextStep: 'Get that controller to finish. Removing the finalizer by hand skips its clean-up.',
      },
    }),
  ];
}

/** Conditions repeat each other, as Ready does the one that failed, so those that say the same are one finding. */
function complaintFindings(object: JsonObject, complaints: readonly Complaint[], now: number): Finding[] {
  const isSummary = ({ type, message }: Complaint): number => Number(message === '') * 2 + Number(type === 'Ready');
  const [first, ...others] = complaints
    .toSorted((a, b) => Number(a.isPassing) - Number(b.isPassing) || isSummary(a) - isSummary(b))
    .filter(({ message }, index, all) => !all.slice(0, index).some((earlier) => earlier.message.includes(message)))
    .map((complaint) => complaintFinding(object, complaint, now))
    .toSorted((a, b) => Number(a.code === 'condition-failed') - Number(b.code === 'condition-failed'));
  if (!first) return [];
  const causes = others.filter(({ code }) => code !== 'condition-failed' && code !== first.code);
  const symptoms = others.filter((other) => !causes.includes(other));
  const unsaid = symptoms.filter(({ id }) => id !== first.id);
  return [unsaid.length > 0 ? { ...first, symptoms: unsaid } : first, ...causes];
}

function complaintFinding(object: JsonObject, complaint: Complaint, now: number): Finding {
  const { label, type, reason, message, isPassing, since = now } = complaint;

  const severity = isPassing && now - since < PASSING_MS ? 'warning' : 'error';
  const said = `${nameOf(object)} has ${quoted(`${label}${reason && ` (${reason})`}`)}`;
  const full = sentence(message ? `${said}: ${quoted(message)}` : said);
  const known = knownCause(object, message);
  // The controller's own words name what it waits for better than the class's do.
  if (known?.code === 'dependency-not-ready') return { ...known, severity, message: full, explanation: undefined };
  if (known) return { ...known, severity, evidence: [full] };
  const facts = { condition: quoted(type), reason: quoted(reason) || undefined };
  return liveFinding(object, { code: 'condition-failed', severity, title: quoted(label), message: full, facts }, type);
}

function notReconciled(object: JsonObject, { hasStatus, now }: StatusFacts): Finding[] {
  // Without a status subresource, writing the status raises the generation too, so the two never meet.
  if (hasStatus === false) return [];
  const generation = numberAt(object, 'metadata', 'generation') ?? 0;
  // Some controllers raise the status's own only once they succeed, and that of a condition at every attempt.
  const seen = [object.status, ...objectsAt(object, 'status', 'conditions')].flatMap(
    (part) => numberAt(part, 'observedGeneration') ?? [],
  );
  const observed = seen.length > 0 ? Math.max(...seen) : undefined;
  const isUntouched = hasStatus === true && hasNoStatus(object);
  if (!isUntouched && (observed ?? generation) >= generation) return [];

  const ageMs = now - lastChangeOf(object);
  const isSuspended = isPaused(object);
  const fact =
    (observed ?? 0) > 0
      ? `is at generation ${generation}, but its controller has seen only generation ${observed ?? 0}`
      : 'has no status: no controller has acted on it';
  return [
    liveFinding(object, {
      code: 'not-reconciled',
      severity: ageMs < GRACE_MS || isSuspended ? 'warning' : 'error',
      title: 'Not reconciled',
      message: `${nameOf(object)} ${fact}. It was last changed ${describeAge(ageMs)} ago.`,
      facts: { generation: String(generation), observedGeneration: observed?.toString() },
      explanation: {
        meaning: 'The status describes an earlier spec, or none, so the latest change has had no effect.',
        cause: isSuspended
          ? 'It is suspended.'
          : 'Its controller is not running, does not watch this namespace, or fails before it writes the status.',
        nextStep: isSuspended ? 'Resume it.' : 'Check that its controller runs, and read its log.',
      },
    }),
  ];
}

/** When its spec was last written, as the API server notes it for each field manager. */
export function lastChangeOf(object: JsonObject): number {
  const writes = objectsAt(object, 'metadata', 'managedFields').filter((entry) => valueAt(entry, 'fieldsV1', 'f:spec'));
  return Math.max(
    timeAt(object, 'metadata', 'creationTimestamp') ?? 0,
    ...writes.map((entry) => timeAt(entry, 'time') ?? 0),
  );
}
