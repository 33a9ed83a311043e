import { isDeleted } from '../../../diagnostics/health/objects/built-in-status';
import { eventFinding } from '../../../diagnostics/health/objects/events';
import { nameOf, objectsAt, referenceOf, textAt } from '../../../diagnostics/health/objects/fields';
import { liveFinding, quoted, sentence } from '../../../diagnostics/health/objects/live-finding';
import { type Status, withState } from '../../../diagnostics/health/objects/status';
import { type Trail, trailOf } from '../../../diagnostics/health/objects/trail';
import { hasFinished, podOf } from '../../../diagnostics/health/pods/pod';
import { someOf } from '../../../diagnostics/text/lists';
import type { JsonObject } from '../../../model/target/json';
import { followNeeds } from './needs';
import { gapsIn, itemsOf, type Walk } from './walk';

/** A claim's status says only Pending. The reason is in its events, and not always in a warning. */
export async function explainClaim(walk: Walk, claim: JsonObject, own: Status): Promise<Trail> {
  if (isDeleted(claim)) return explainDeletion(walk, claim, own);
  if (textAt(claim, 'status', 'phase') !== 'Pending') return trailOf(claim, own);
  const [events, needs] = await Promise.all([walk.reader.events(claim), followNeeds(walk, claim)]);
  const [last] = itemsOf(events);
  if (last && /^WaitFor(?:FirstConsumer|PodScheduled)$/.test(last.reason)) {
    return trailOf(claim, withState('Pending until a pod uses it', []));
  }
  const warning = itemsOf(events).find(({ isWarning }) => isWarning);
  const known = warning && eventFinding(claim, warning, 'error');
  const said = (warning ?? last)?.message;
  const unbound = liveFinding(claim, {
    code: 'volume-unavailable',
    severity: warning || last?.reason === 'FailedBinding' ? 'error' : 'warning',
    title: 'No volume is bound',
    message: sentence(`${nameOf(claim)} has no volume${said ? `: ${quoted(said)}` : ''}`),
    explanation: {
      meaning: 'A pod that mounts the claim stays Pending until a volume is bound to it.',
      cause: 'No volume fits it, and no provisioner has made one.',
      nextStep: 'Give it a storageClassName whose provisioner runs, or create a volume that fits.',
    },
  });
  const finding = known && known.code !== 'other-error' ? known : unbound;
  return trailOf(claim, withState('Pending', [finding]), [...needs, ...gapsIn(events)]);
}

/** Kubernetes keeps a claim for as long as a pod mounts it. */
async function explainDeletion({ reader }: Walk, claim: JsonObject, own: Status): Promise<Trail> {
  const { namespace, name } = referenceOf(claim);
  const pods = await reader.list({ group: '', kind: 'Pod' }, namespace);
  const users = itemsOf(pods)
    .filter((pod) =>
      objectsAt(pod, 'spec', 'volumes').some((one) => textAt(one, 'persistentVolumeClaim', 'claimName') === name),
    )
    .filter((pod) => !hasFinished(podOf(pod)));
  const evidence = users.length > 0 ? [`It is still mounted by ${someOf(users.map(nameOf))}.`] : [];
  return trailOf(claim, { ...own, findings: own.findings.map((finding) => ({ ...finding, evidence })) }, gapsIn(pods));
}
