import { isDeleted } from '../../../diagnostics/health/objects/built-in-status';
import { nameOf, referenceOf, valueAt } from '../../../diagnostics/health/objects/fields';
import type { Status } from '../../../diagnostics/health/objects/status';
import { related, type Trail, trailOf, unread } from '../../../diagnostics/health/objects/trail';
import { unknownIfExpected } from '../../../model/errors';
import type { Finding } from '../../../model/finding';
import { groupBy } from '../../../model/group-by';
import type { JsonObject } from '../../../model/target/json';
import { listSubjects } from './survey';
import type { Walk } from './walk';

const MAX_FOLLOWED = 10;

/** A namespace that is being deleted waits for the objects that are left in it. */
export async function explainNamespace(walk: Walk, object: JsonObject, own: Status): Promise<Trail> {
  if (!isDeleted(object)) return trailOf(object, own);
  const { name } = referenceOf(object);
  const listed = await listSubjects(walk.reader, name).catch(unknownIfExpected);
  const { objects = [], omissions = [`Nothing in namespace ${name} could be listed.`] } = listed ?? {};
  // Objects of one kind that wait for the same finalizers are taken to have one fault.
  const alike = groupBy(objects.filter(isDeleted), (one) => [JSON.stringify([one.kind, finalizersOf(one)])]);
  const left = [...alike.values()].flatMap((same) => same.slice(0, 1)).slice(0, MAX_FOLLOWED);
  const trails = await Promise.all(left.map(async (one) => related('owned', await walk.follow(one))));
  const findings = own.findings.map((finding) => asWaitForContent(object, finding));
  return trailOf(object, { ...own, findings }, [...trails, ...omissions.map(unread)]);
}

/** The finalizer `kubernetes` only stands for the content, which its removal would strand in etcd. */
function asWaitForContent(namespace: JsonObject, finding: Finding): Finding {
  const others = [...finalizersOf(namespace), ...finalizersOf(namespace, 'spec')].filter((one) => one !== 'kubernetes');
  if (finding.code !== 'stuck-finalizer' || others.length > 0) return finding;
  return {
    ...finding,
    title: 'Waits for its content',
    message: `${nameOf(namespace)} is being deleted, and waits until nothing is left in it.`,
    explanation: {
      meaning: 'Kubernetes deletes every object in a namespace before the namespace itself.',
      cause: 'An object in it waits for a finalizer, or an API that could hold one does not answer.',
      nextStep: `Ask why of what its conditions name: kubectl describe namespace ${referenceOf(namespace).name}`,
    },
  };
}

function finalizersOf(object: JsonObject, part = 'metadata'): readonly unknown[] {
  const finalizers = valueAt(object, part, 'finalizers');
  return Array.isArray(finalizers) ? finalizers : [];
}
