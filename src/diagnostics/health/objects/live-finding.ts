import type { Facts, Finding } from '../../../model/finding';
import { idOf } from '../../../model/id';
import type { JsonObject } from '../../../model/target/json';
import { classifyMessage } from '../../logs/scan';
import { oneLine, printable, shortened } from '../../text/plain-text';
import { maskSecrets } from '../../text/secrets';
import { isNamespaced } from '../../installs/members/surroundings';
import { shellWord } from '../../text/shell';
import { referenceOf, textAt } from './fields';

const QUOTE_LENGTH = 400;

/** A controller gets this long to act before its silence counts as a failure. */
export const GRACE_MS = 2 * 60_000;

/** Text from the cluster, fit for a message: on one line, short, and with credentials masked. */
export function quoted(text: string): string {
  return shortened(oneLine(maskSecrets(printable(text))), QUOTE_LENGTH);
}

export function sentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}

/** A finding that holds for the object now. `key` tells it from others of its code on that object. */
export function liveFinding(object: JsonObject, finding: Omit<Finding, 'id'>, key = ''): Finding {
  const reference = referenceOf(object);
  const placed = { state: 'active', ...finding, id: idOf(reference, finding.code, key), object: reference } as const;
  const explanation = finding.explanation && {
    ...finding.explanation,
    nextStep: filledIn(finding.explanation.nextStep, object),
  };
  return finding.code === 'reference-missing'
    ? missingFrom(reference.namespace, { ...placed, explanation })
    : { ...placed, explanation };
}

/** The log class of something that the cluster says about the object, if it has one that names a fault. */
export function knownCause(object: JsonObject, message: string): Finding | undefined {
  const known = classifyMessage(message);
  if (!known || known.code === 'other-error' || known.severity === 'info') return undefined;
  return liveFinding(object, { ...known, state: 'active', history: undefined }, known.id);
}

/** A log class writes its command for any pod. Here the names are known. */
function filledIn(nextStep: string, object: JsonObject): string {
  const { kind, namespace, name } = referenceOf(object);
  const node = textAt(object, 'spec', 'nodeName');
  const step = kind === 'Pod' ? nextStep : withoutPodCommand(nextStep);
  if (!namespace) return step;
  const words = {
    POD: `${shellWord(name)} -n ${namespace}`,
    NAMESPACE: namespace,
    NODE: node && shellWord(node),
  };
  return step.replace(/\b(?:POD|NAMESPACE|NODE)\b/g, (word) => words[word as keyof typeof words] ?? word);
}

/** Drops the `kubectl … POD` command from advice about an object that is not a pod. */
function withoutPodCommand(nextStep: string): string {
  return nextStep.replace(/: kubectl [a-z ]{1,20} POD\b.*/, '.');
}

/** What is missing is one finding, whoever misses it and in whatever words. */
function missingFrom(namespace: string | undefined, finding: Finding): Finding {
  const { kind, name, key } = finding.facts ?? {};
  if (!kind || !name) return finding;
  const facts: Facts = {
    ...finding.facts,
    namespace: isNamespaced(kind) ? (finding.facts?.namespace ?? namespace) : undefined,
  };
  return { ...finding, facts, id: idOf(finding.code, kind, facts.namespace, name, key) };
}
