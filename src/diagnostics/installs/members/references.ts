import type { KubeObject } from '../../../model/object';
import type { GroupKind } from '../../../model/target/held-objects';
import { nodeAt, type Path, stringAt } from '../../../yaml/tree';
import { valueOf } from '../../../yaml/value';
import { type Field, fieldsAt, portAt } from './fields';
import { containersIn, podSpecOf } from './pod-template';
import { IN_CONTAINER, IN_POD, type Site, SITES } from './reference-sites';

export interface Reference extends GroupKind {
  readonly name: string;
  /** Of the name. */
  readonly path: Path;
  /** Its own, or else that of the object that refers. Absent where neither is written. */
  readonly namespace?: string;
  /** `optional`: it is declared so. `helpful`: the object comes up without it, as an Ingress does without its Secret. */
  readonly need: 'required' | 'helpful' | 'optional';
  /** What follows if it is missing, as the end of a sentence. */
  readonly otherwise: string;
  readonly keys: readonly { readonly key: string; readonly path: Path }[];
  /** Of a Service. The path need not be written. */
  readonly port?: { readonly value: string | number; readonly path: Path };
}

export function referencesIn(object: KubeObject, group: string, namespace: string | undefined): Reference[] {
  const podSpec = podSpecOf(object);
  const found: Reference[] = [];
  const search = (within: Field, sites: readonly Site[]): void => {
    for (const site of sites)
      for (const map of fieldsAt(within, site.at)) found.push(...referenceAt(map, site, namespace));
  };
  search({ path: [], node: object.root }, SITES.get(`${object.kind}.${group}`) ?? []);
  if (podSpec) search(podSpec, IN_POD);
  for (const container of podSpec ? containersIn(podSpec) : []) search(container, IN_CONTAINER);
  return found;
}

function referenceAt(map: Field, site: Site, usualNamespace: string | undefined): Reference[] {
  const { name: nameKey = 'name', need = 'required', otherwise, defaultPort } = site;
  const name = stringAt(map.node, nameKey);
  const type = name && (typeof site.type === 'function' ? site.type(map.node) : site.type);
  if (!name || !type) return [];
  const [namespace, optional] = [nodeAt(map.node, 'namespace'), nodeAt(map.node, 'optional')];
  const isOptional = optional?.type === 'unknown' || valueOf(optional) === true || namespace?.type === 'unknown';
  const keys = (site.keys ? fieldsAt(map, site.keys) : []).flatMap(({ path, node }) => {
    const key = stringAt(node);
    return key ? { key, path } : [];
  });
  const [written] = (site.ports ?? []).flatMap((pattern) => fieldsAt(map, pattern));
  const port = written ? portAt(written.node) : defaultPort;
  return [
    {
      group: type.group,
      kind: type.kind,
      name,
      keys,
      otherwise,
      path: [...map.path, nameKey],
      namespace: (stringAt(namespace) ?? '') || usualNamespace,
      need: isOptional ? 'optional' : need,
      port: port === undefined ? undefined : { value: port, path: written?.path ?? [...map.path, 'port'] },
    },
  ];
}
