// What a name says about the program that bears it.
import type { ServedKind } from '../../../model/target/discovery';

/** Words that any operator, API group or client library may have in its name. */
const COMMON = new Set(
  `operator operators controller controllers manager system leader main app apps api apis core crd config default
  k8s kube kubernetes kubectl sigs x io com org net dev sh co ai cloud github example toolkit
  go http client node fetch unknown openapi generator python java okhttp fabric8 kopf`.split(/\s+/),
);
const OPERATOR = /(?:^|-)(?:operator|controller|manager)s?(?:-|$)/;
/** An operator's install often has these beside the controller, under the same account. */
const AUXILIARY = /(?:^|-)(?:webhooks?|admission|dashboard|ui|console|exporter|metrics)(?:-server)?$/;

export function isOperatorName(name: string): boolean {
  return OPERATOR.test(name);
}

export function isAuxiliaryName(name: string): boolean {
  return AUXILIARY.test(name);
}

/** Whether the name holds the kind, or a telling part of its group: `cert-manager` for `cert-manager.io`. */
export function isNamedFor({ kind, resource, group }: ServedKind, name: string): boolean {
  const words = wordsOf(name);
  // A kind or a label of the group may be spelt as several words, as in `tf-job`.
  const runs = new Set(words.flatMap((_, at) => [1, 2, 3, 4].map((count) => words.slice(at, at + count).join(''))));
  // A daemon's name often ends in an extra d.
  const has = (word: string): boolean => runs.has(word) || runs.has(`${word}d`);
  return [kind, resource, ...group.split('.')]
    .map(wordsOf)
    .some((parts) => parts.some((part) => !COMMON.has(part)) && has(parts.join('')));
}

/** Whether two names can be those of one program, as a field manager's and a Deployment's. */
export function isSameProgram(a: string, b: string): boolean {
  const [few = [], many = []] = [a, b]
    .map((name) => wordsOf(name).filter((word) => !COMMON.has(word)))
    .sort((one, other) => one.length - other.length);
  return few.length > 0 && few.every((word) => many.includes(word));
}

function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/[a-z\d]+/g) ?? [];
}
