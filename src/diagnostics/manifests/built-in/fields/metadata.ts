import { isDnsLabel, isQualifiedName, isSubdomain } from '../../formats/names';
import { atLeastOne, must, required, textMust } from '../engine/checks';
import { isNot, where } from '../engine/conditions';
import type { Field } from '../engine/field';
import { fieldAt } from '../engine/paths';
import { each, eachKey, eachValue, type Rules, type Table } from '../engine/rules';
import * as format from './formats';

const ANNOTATIONS_LIMIT = 256 * 1024;
/** The server cuts a generateName to this length, then adds five random characters. */
const KEPT_OF_PREFIX = 58;
const STANDARD_FINALIZERS = ['kubernetes', 'orphan', 'foregroundDeletion'];

/** The server overwrites this label of a Namespace with its name. */
const isKept = (label: Field): boolean =>
  label.key !== 'kubernetes.io/metadata.name' || fieldAt(label, '^.^.^.kind').value !== 'Namespace';

export const labels: Rules = [eachKey(format.qualifiedName), eachValue(where(isKept, format.labelValue))];

/** Counts UTF-16 units, which are never more than the bytes that the server counts. */
export function sizeOf(map: Field, sizeOfEntry: (key: string, text: string) => number): number {
  const present = map.entries.filter((entry) => entry.isSet);
  return present.reduce((size, { key, text = '' }) => size + sizeOfEntry(String(key), text), 0);
}

export const labelsAndAnnotations: Table = {
  labels,
  annotations: [
    eachKey(format.anyCaseQualifiedName),
    must('hold at most 256 KiB', (map) => sizeOf(map, (key, text) => key.length + text.length) > ANNOTATIONS_LIMIT),
  ],
};

const ownerReferences: Rules = [
  each({ apiVersion: required, kind: required, name: required, uid: required }),
  must('have at most one controller', ({ items }) => {
    const controllers = items.filter((owner) => owner.get('controller').value === true);
    // The server drops a repeated reference.
    return new Set(controllers.map((owner) => owner.get('uid').value)).size > 1;
  }),
];

/** A patch's own name and namespace are not sent: where its kustomization gives a target, they may be anything. */
const identity = (rules: Table): Rules => where((object) => !object.partial, { metadata: rules });

export const namespaced = identity({ namespace: format.dnsLabel });

/** What holds for every object that a server stores. */
export const storedObject: Rules = [
  identity({ name: format.pathSegment }),
  // The server makes up a name for a LimitRange.
  where(isNot('kind', 'LimitRange').holds, { metadata: [required, atLeastOne('name', 'generateName')] }),
  { metadata: [labelsAndAnnotations, { ownerReferences, finalizers: each(format.qualifiedName) }] },
];

/** An object inside a custom resource. It needs no name. */
export const embeddedObject: Table = {
  kind: format.kindName,
  metadata: [labelsAndAnnotations, { name: format.pathSegment, namespace: format.dnsLabel }],
};

function names(demand: string, isValid: (text: string) => boolean): Rules {
  return identity({
    name: textMust(demand, isValid),
    generateName: must(demand, (prefix) => {
      if (prefix.text === undefined || !fieldAt(prefix, '^.name').isUnset) return false;
      return !isValid(`${prefix.text.slice(0, KEPT_OF_PREFIX)}a`);
    }),
  });
}

export const subdomainName = names(format.SUBDOMAIN, isSubdomain);

export const finalizerName = textMust(
  'have a prefix such as example.com/',
  (name) => name.includes('/') || STANDARD_FINALIZERS.includes(name) || !isQualifiedName(name),
);

/** The kinds of kube-apiserver's own registry are stricter about finalizers than extension kinds are. */
export const anyName: Rules = { metadata: { finalizers: each(finalizerName) } };
export const namedAsSubdomain: Rules = [subdomainName, anyName];
export const namedAsLabel: Rules = [names(format.DNS_LABEL, isDnsLabel), anyName];

/** For a kind with its own rules for names, such as one whose name also goes into a label. */
export function nameRules(...rules: Rules[]): Rules {
  return identity({ name: rules });
}
