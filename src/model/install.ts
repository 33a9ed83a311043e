import type { KubeObject } from './object';

/** In the names of a chart that is not rendered, these stand for what is chosen when it is installed. */
export const RELEASE_NAME = '{{ .Release.Name }}';
export const RELEASE_NAMESPACE = '{{ .Release.Namespace }}';

/** The objects that are applied together: those of a chart, of a kustomization, or of plain files. */
export interface Install {
  readonly objects: readonly KubeObject[];
  /** The URI of the folder that it is built from. Absent for plain files. */
  readonly folder?: string;
  /** The name of its chart. */
  readonly chart?: string;
  /** The installs that show less of how the same files are deployed: their text, their defaults, or their bases. */
  readonly supersedes?: readonly Install[];
}

interface ObjectQuery {
  readonly kinds?: readonly string[];
  readonly namespace?: string;
  readonly name?: string;
}

/** The objects that fit every part of the query that is given. */
export function findObjects({ objects }: Install, { kinds, namespace, name }: ObjectQuery): KubeObject[] {
  return objects.filter(
    (object) =>
      (kinds?.includes(object.kind) ?? true) &&
      (namespace === undefined || object.namespace === namespace) &&
      (name === undefined || object.name === name),
  );
}

export const RELEASE_NAME_ADVICE = 'Helm takes up to 53 lower-case letters, digits, dashes and dots.';

export function isReleaseName(name: string): boolean {
  return /^[a-z0-9]([-a-z0-9.]{0,51}[a-z0-9])?$/.test(name);
}
