import { atMostOne, between, exactlyOne, must, required, textMust, unique } from '../engine/checks';
import { where } from '../engine/conditions';
import type { Field } from '../engine/field';
import { fieldsAt } from '../engine/paths';
import { each, type Rules, Scope, since, type Table } from '../engine/rules';
import { dnsLabel, relativePath } from '../fields/formats';
import { labelsAndAnnotations } from '../fields/metadata';
import { notNegativeQuantity } from '../fields/quantities';
import { containerResourceField, podFieldInFile } from './environment';
import { claimSpec } from './storage';
import { storageSources } from './volume-sources';

const fileMode = must(
  'be from 0 to 0777 in octal, which is 511 in decimal',
  ({ number = 0 }) => number < 0 || number > 0o777,
);

const filePath: Rules = [required, relativePath, textMust("not start with '..'", (path) => !/^\.\.[^/]/.test(path))];

const keysAsFiles: Table = { items: each({ key: required, path: filePath, mode: fileMode }) };

const fieldsAsFiles: Table = {
  items: each(exactlyOne('fieldRef', 'resourceFieldRef'), {
    path: filePath,
    mode: fileMode,
    fieldRef: podFieldInFile,
    resourceFieldRef: [containerResourceField, { containerName: required }],
  }),
};

const projection: Rules = [
  atMostOne('secret', 'configMap', 'downwardAPI', 'serviceAccountToken'),
  {
    secret: [{ name: required }, keysAsFiles],
    configMap: [{ name: required }, keysAsFiles],
    downwardAPI: fieldsAsFiles,
    serviceAccountToken: { path: [required, since(34, relativePath)], expirationSeconds: between(600, 2 ** 32) },
  },
];

const sources: Table = {
  emptyDir: { sizeLimit: notNegativeQuantity },
  secret: [{ secretName: required, defaultMode: fileMode }, keysAsFiles],
  configMap: [{ name: required, defaultMode: fileMode }, keysAsFiles],
  downwardAPI: [{ defaultMode: fileMode }, fieldsAsFiles],
  projected: {
    defaultMode: fileMode,
    sources: [
      each(projection),
      unique('[].secret.items[].path', '[].configMap.items[].path', '[].downwardAPI.items[].path'),
    ],
  },
  persistentVolumeClaim: { claimName: required },
  ephemeral: { volumeClaimTemplate: [required, { metadata: labelsAndAnnotations, spec: [required, claimSpec] }] },
  gitRepo: { repository: required, directory: relativePath },
};

/** A volume without a source is an emptyDir. */
const volume: Rules = [
  { name: [required, dnsLabel] },
  atMostOne(...Object.keys(sources), ...Object.keys(storageSources)),
  sources,
  storageSources,
];

/** From a pod's spec to the volumes that a StatefulSet adds to it. */
export const CLAIM_TEMPLATES = '^.^.volumeClaimTemplates[].metadata.name';

/** A claim template replaces the volume of its name before the server looks at it. */
function notReplaced(list: Field): Field[] {
  const replaced = new Set(fieldsAt(list, `^.${CLAIM_TEMPLATES}`).map(({ text }) => text));
  return list.items.filter((item) => !replaced.has(item.get('name').text));
}

export const volumes: Rules = [
  new Scope(notReplaced, volume),
  where((list) => notReplaced(list).length === list.items.length, unique('[].name')),
];
