import { stringAt, textAt, type YamlMap } from '../yaml/tree';
import type { ObjectReference } from './finding';
import type { Origin } from './origin';

/** One object as the API server would get it, as far as its source shows that. */
export interface KubeObject {
  /** Either is empty where it is left out, or where an expression computes it. */
  readonly apiVersion: string;
  readonly kind: string;
  /** Either may hold an expression, such as `{{ .Release.Name }}-web`. */
  readonly name?: string;
  readonly namespace?: string;
  readonly root: YamlMap;
  /** A patch: what is written counts, what is missing does not. */
  readonly partial: boolean;
  /** Expressions may write more than the tree shows. */
  readonly templated: boolean;
  readonly origin: Origin;
}

/** The object with this tree, and with the identity that the tree gives. */
export function withRoot<O extends Origin>(
  { partial, templated, origin }: Pick<KubeObject, 'partial' | 'templated'> & { readonly origin: O },
  root: YamlMap,
): KubeObject & { readonly origin: O } {
  return {
    partial,
    templated,
    origin,
    root,
    apiVersion: stringAt(root, 'apiVersion') ?? '',
    kind: stringAt(root, 'kind') ?? '',
    name: textAt(root, 'metadata', 'name'),
    namespace: textAt(root, 'metadata', 'namespace'),
  };
}

/** The object as a finding names it: with no expression. */
export function referenceTo({ kind, root }: KubeObject): ObjectReference {
  return { kind, namespace: stringAt(root, 'metadata', 'namespace'), name: stringAt(root, 'metadata', 'name') };
}
