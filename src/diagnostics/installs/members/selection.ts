import type { KubeObject } from '../../../model/object';
import type { Labels } from '../../../model/target/held-objects';
import { itemsOf, nodeAt, type Path, stringAt } from '../../../yaml/tree';
import { isKnown } from '../../../yaml/value';
import { fieldsAt, portAt, textsIn } from './fields';
import { labelsAt } from './pod-template';

/** The pods that a Service or a disruption budget is for. */
export interface Selection {
  /** Of the map that holds `labels`. */
  readonly path: Path;
  readonly labels: Labels;
  readonly expressions: readonly Requirement[];
  readonly targetPorts: readonly TargetPort[];
  /** Its clients dial the pods themselves, so its port numbers need mean nothing. */
  readonly isHeadless: boolean;
}

interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

export interface TargetPort {
  /** Of `targetPort`, which need not be written. */
  readonly path: Path;
  readonly port: string | number;
  readonly isWritten: boolean;
  readonly protocol: string;
}

/** Undefined for a selector that takes every pod, that is left to the user's own endpoints, or that is computed. */
export function selectionOf({ kind, root }: KubeObject, group: string): Selection | undefined {
  const spec = nodeAt(root, 'spec');
  const isService = kind === 'Service' && group === '' && stringAt(spec, 'type') !== 'ExternalName';
  const selector =
    isService || (kind === 'PodDisruptionBudget' && group === 'policy') ? nodeAt(spec, 'selector') : undefined;
  if (!selector || !isKnown(selector)) return undefined;

  const { labels } = isService ? labelsAt(spec, 'selector') : labelsAt(selector, 'matchLabels');
  const expressions = itemsOf(isService ? undefined : nodeAt(selector, 'matchExpressions')).map((item) => ({
    key: stringAt(item, 'key') ?? '',
    operator: stringAt(item, 'operator') ?? '',
    values: textsIn(nodeAt(item, 'values')),
  }));
  const hasLabels = Object.keys(labels).length > 0;
  if (!hasLabels && expressions.length === 0) return undefined;
  const targetPorts = fieldsAt({ path: [], node: root }, 'spec.ports.*').flatMap(({ path, node }) => {
    const isWritten = nodeAt(node, 'targetPort') !== undefined;
    const port = portAt(node, isWritten ? 'targetPort' : 'port');
    const protocol = stringAt(node, 'protocol') ?? 'TCP';
    // Only a targetPort can be a name. A port in quotes is a wrong type, and has that finding.
    return port === undefined || (!isWritten && typeof port === 'string')
      ? []
      : { path: [...path, 'targetPort'], port, isWritten, protocol };
  });
  return {
    path: ['spec', 'selector', ...(!isService && hasLabels ? ['matchLabels'] : [])],
    ...{ labels, expressions, targetPorts },
    isHeadless: stringAt(spec, 'clusterIP') === 'None',
  };
}

export function selects(
  { labels: wanted, expressions }: Pick<Selection, 'labels' | 'expressions'>,
  labels: Labels,
): boolean {
  const valueOf = (key: string): string | undefined => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  const holds = ({ key, operator, values }: Requirement): boolean => {
    const value = valueOf(key);
    const isMet = operator.endsWith('In') ? value !== undefined && values.includes(value) : value !== undefined;
    return isMet === (operator === 'In' || operator === 'Exists');
  };
  return Object.keys(wanted).every((key) => valueOf(key) === wanted[key]) && expressions.every(holds);
}
