import type { KubeObject } from '../../../model/object';
import { splitApiVersion } from '../../../model/target/discovery';
import type { Labels } from '../../../model/target/held-objects';
import { nodeAt, stringAt } from '../../../yaml/tree';
import { type CreationHints, creationHintsOf } from './creation-hints';
import { labelsAt, type PodTemplate, podTemplateOf } from './pod-template';
import { type Provided, providedBy } from './provided';
import { type Reference, referencesIn } from './references';
import { type Selection, selectionOf } from './selection';

/** Stands for a namespace that an expression or a placeholder computes. */
export const COMPUTED = '*';

/**
 * What one object of an install offers to the others, and what it asks of them. It holds no tree, so that the members
 * of thousands of files can be kept.
 */
export interface Member {
  readonly apiVersion: string;
  readonly group: string;
  readonly kind: string;
  readonly name?: string;
  readonly namespace?: string;
  /** The URI of its file. Absent in a rendering. */
  readonly uri?: string;
  /** No patch, overlay or template adds to it. */
  readonly isWhole: boolean;
  readonly provides: readonly Provided[];
  readonly hints: CreationHints;
  readonly references: readonly Reference[];
  readonly selection?: Selection;
  readonly pods?: PodTemplate;
  /** Of a Namespace. */
  readonly labels?: Labels;
  /** Helm or Argo CD applies it at a moment of its own. */
  readonly isHook: boolean;
}

const HOOKS = ['helm.sh/hook', 'argocd.argoproj.io/hook'];

export function memberOf(object: KubeObject, { uri, isWhole }: Pick<Member, 'uri' | 'isWhole'>): Member {
  const { apiVersion, kind, root } = object;
  const { group } = splitApiVersion(apiVersion);
  const metadata = nodeAt(root, 'metadata');
  const written = nodeAt(metadata, 'namespace');
  const namespace = written?.type === 'unknown' ? COMPUTED : (stringAt(written) ?? '') || undefined;
  const provides = providedBy(object, group);
  const pods = podTemplateOf(object);
  return {
    apiVersion,
    group,
    kind,
    namespace,
    uri,
    isWhole,
    name: stringAt(metadata, 'name'),
    provides: isWhole ? provides : provides.map((one) => ({ ...one, isOpen: true })),
    hints: creationHintsOf(object, group),
    references: referencesIn(object, group, namespace),
    selection: selectionOf(object, group),
    pods: pods && !isWhole ? { ...pods, ports: undefined, isOpen: true } : pods,
    labels: kind === 'Namespace' && group === '' ? labelsAt(metadata).labels : undefined,
    isHook: HOOKS.some((key) => nodeAt(metadata, 'annotations', key)),
  };
}

export function folderOf(uri = ''): string {
  return uri.slice(0, uri.lastIndexOf('/') + 1);
}
