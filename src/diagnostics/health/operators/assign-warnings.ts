import { groupBy } from '../../../model/group-by';
import { objectKey, objectOf } from '../pods/pod';
import type { WarningEvent } from '../pods/warning-event';
import { holderOf, isResourceOf, type Operator } from './evidence';

/** Gives each Warning event to the one operator that it is about, or that reported it, where that can be told. */
export function assignWarnings(
  operators: readonly Operator[],
  warnings: readonly WarningEvent[],
): Map<Operator, WarningEvent[]> {
  const active = operators.filter(({ pod }) => pod.phase !== 'ScaledToZero');
  const byObject = groupBy(active, (operator) => [objectKey(objectOf(operator.pod))]);
  const byReporter = groupBy(active, ({ pod, workload }) => [workload.name, pod.serviceAccount]);
  const byGroup = groupBy(active, ({ writes }) => writes.map(({ group }) => group));

  return groupBy(warnings, ({ involved, reporter, instance }) => {
    const subject = byObject.get(objectKey(involved))?.[0];
    // A StatefulSet reuses its pods' names, so the event may be about an earlier pod.
    if (subject) return involved.uid && involved.uid !== subject.pod.uid ? [] : [subject];

    const named = instance ? operators.filter(({ pod }) => `-${instance}`.endsWith(`-${pod.name}`)) : [];
    const writers = (suffix: string): Operator[] =>
      (byGroup.get(involved.apiVersion.split('/', 1)[0] ?? '') ?? []).filter(({ writes }) =>
        writes.some((write) => write.resource.endsWith(suffix) && isResourceOf(write, involved)),
      );
    // Many operators may write a resource, but only its own controller writes its status.
    const reporters = byReporter.get(reporter) ?? [];
    const suspects = [
      named,
      reporters.filter(({ group }) => group === 'operator'),
      reporters,
      writers('/status'),
      writers(''),
    ];
    return soleAmong(suspects.find(({ length }) => length > 0) ?? [], involved.namespace);
  });
}

/**
 * The leading replica, if the suspects are all of one workload. Of an operator that is installed several times, the
 * copy in the object's namespace is taken.
 */
function soleAmong(suspects: readonly Operator[], namespace: string | undefined): Operator[] {
  const near = suspects.filter(({ pod }) => pod.namespace === namespace);
  const replicas = near.length > 0 ? near : suspects;
  if (new Set(replicas.map(({ workload }) => objectKey(workload))).size !== 1) return [];
  const leader = replicas.find(({ pod, lease }) => lease && holderOf(lease) === pod.name);
  return leader ? [leader] : replicas.slice(0, 1);
}
