// How the answers about several objects become one: the cause lowest in the tree comes first.
import type { Code } from '../../../model/codes';
import { type Finding, type ObjectReference, worstFirst } from '../../../model/finding';
import type { Problem } from '../../../model/rule';
import type { JsonObject } from '../../../model/target/json';
import { objectKey } from '../pods/pod';
import { flatten } from '../symptoms';
import type { ChainLink, Health } from './chain';
import { referenceOf } from './fields';
import type { Status } from './status';

export interface TrailFinding extends Finding {
  /** The objects whose manifest may have to change, from the one at fault upwards. */
  readonly holders?: readonly ObjectReference[];
  /** What an install's rule reported of the live object, and the value that it has at that path. */
  readonly origin?: { readonly problem: Problem; readonly value: unknown };
  /** Nothing below its object can cause it. */
  readonly standsAlone?: boolean;
}

/** What was found from one object downwards. */
export interface Trail {
  readonly chain: readonly ChainLink[];
  readonly findings: readonly TrailFinding[];
  readonly omissions: readonly string[];
}

/** These say that something is wrong, and leave it to another object to say what. */
const VAGUE: readonly Code[] = [
  ...(['condition-failed', 'not-reconciled', 'stuck-finalizer', 'dependency-not-ready'] as const),
  ...(['wait-timeout', 'other-error', 'crash-loop', 'object-not-found'] as const),
];

/** The object, above what was found of the objects that it leads to. Those that are healthy are left out. */
export function trailOf(object: JsonObject, own: Status, below: readonly Trail[] = []): Trail {
  const reference = referenceOf(object);
  const troubled = below.filter((trail) => trail.findings.length > 0 || trail.chain.some(isWorthShowing));
  const omissions = [...new Set(below.flatMap((trail) => trail.omissions))];
  const causes = distinct(troubled.flatMap((trail) => trail.findings)).toSorted(worstFirst);
  const findings = withEffects(causes, own.findings).map((finding) => ({
    ...finding,
    holders: [...(finding.holders ?? []), reference],
  }));
  // An object can be both owned and named.
  const branches = new Map(troubled.map(({ chain }) => [chain[0] && objectKey(chain[0].object), chain]));
  const links = [...branches.values()].flatMap((chain) => chain.map((link) => ({ ...link, depth: link.depth + 1 })));
  const health = healthOf(findings, omissions.length > 0 ? 'unknown' : own.health);
  return { chain: [{ object: reference, depth: 0, health, state: own.state }, ...links], findings, omissions };
}

export function related(relation: ChainLink['relation'], trail: Trail): Trail {
  return { ...trail, chain: trail.chain.map((link) => (link.depth === 0 ? { ...link, relation } : link)) };
}

export function unread(omission: string): Trail {
  return { chain: [], findings: [], omissions: [omission] };
}

export function isTrouble({ severity }: Finding): boolean {
  return severity !== 'info';
}

export function withSymptoms<T extends Finding>(cause: T, symptoms: readonly Finding[]): T {
  const known = new Set(flatten([cause]).map(({ id }) => id));
  const added = symptoms.filter(({ id }) => !known.has(id));
  if (added.length === 0) return cause;
  const [{ severity } = cause] = [cause, ...added].toSorted(worstFirst);
  return { ...cause, severity, symptoms: [...(cause.symptoms ?? []), ...added] };
}

/** One for each id, with the symptoms of all that have it. */
export function distinct<T extends Finding>(findings: readonly T[]): T[] {
  const byId = new Map<string, T>();
  for (const finding of findings) {
    const known = byId.get(finding.id);
    const [{ severity } = finding] = [known ?? finding, finding].toSorted(worstFirst);
    byId.set(finding.id, known ? withSymptoms({ ...known, severity }, finding.symptoms ?? []) : finding);
  }
  return [...byId.values()];
}

function withEffects(causes: readonly TrailFinding[], own: readonly TrailFinding[]): TrailFinding[] {
  const result = [...causes];
  const unexplained: TrailFinding[] = [];
  for (const finding of own) {
    const same = result.findIndex((cause) => cause.id === finding.id);
    const at = same >= 0 ? same : result.findIndex((cause) => explains(cause, finding));
    const cause = result[at];
    if (!cause) unexplained.push(finding);
    else if (same < 0)
      result[at] = withSymptoms(cause, [isStarting(cause, finding) ? { ...finding, severity: 'warning' } : finding]);
    else result[at] = distinct([cause, finding])[0] ?? cause;
  }
  return [...result, ...unexplained].toSorted(worstFirst);
}

function explains(cause: Finding, effect: TrailFinding): boolean {
  if (!isTrouble(cause) || !isTrouble(effect) || effect.standsAlone) return false;
  // A mere doubt about another object does not outrank what a failed condition says.
  if (effect.facts?.condition && worstFirst(effect, cause) < 0) return false;
  if (VAGUE.includes(effect.code)) return true;
  if (effect.code === cause.code) return effect.facts?.name === undefined && effect.code !== 'port-mismatch';
  if (effect.code === 'image-pull') return cause.facts?.kind === 'Secret';
  // The scheduler and the kubelet both wait for a pod's claims.
  const isAboutClaim = effect.code === 'volume-unavailable' || /PersistentVolumeClaim/i.test(effect.message);
  return isAboutClaim && [cause.object?.kind, cause.facts?.kind].includes('PersistentVolumeClaim');
}

/** An old workload that is short of a pod has not failed while that pod is new. */
function isStarting({ code, severity, object }: Finding, effect: Finding): boolean {
  return code === 'condition-failed' && severity === 'warning' && object?.kind === 'Pod' && !effect.facts?.reason;
}

function healthOf(findings: readonly Finding[], otherwise: Health): Health {
  const troubles = findings.filter(isTrouble);
  if (troubles.length === 0) return otherwise;
  return troubles.some(({ severity }) => severity === 'error') ? 'failing' : 'progressing';
}

/** That its controller runs is news about an object in trouble. */
function isWorthShowing({ health, relation }: ChainLink): boolean {
  return health !== 'healthy' || relation === 'controller';
}
