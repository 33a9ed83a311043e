import {
  atLeastOne,
  atMostOne,
  between,
  exactlyOne,
  forbidden,
  must,
  required,
  textMust,
  unique,
} from '../engine/checks';
import { deprecated, warns, where } from '../engine/conditions';
import type { Field } from '../engine/field';
import { type FieldPath, fieldsAt } from '../engine/paths';
import { each, type Rules, Scope, since, type Table, type Violation } from '../engine/rules';
import { currentDriver } from '../fields/deprecations';
import { dnsLabel, relativePath } from '../fields/formats';
import { labelsAndAnnotations } from '../fields/metadata';
import { notNegativeQuantity } from '../fields/quantities';
import { containerResourceField, podFieldInFile } from './containers/environment';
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

/** No file lies at the path of another, or below it. */
function separateFiles(...paths: FieldPath[]): Rules {
  return warns('One file replaces the other, or the volume fails to mount.', (source) => {
    const files = paths.flatMap((path) => fieldsAt(source, path)).filter((file) => file.isSet && file.text);
    const pathOf = ({ text = '' }: Field): string => text.replace(/\/$/, '');
    const firstAt = new Map(files.toReversed().map((file) => [pathOf(file), file]));
    return files.flatMap((field): Violation[] => {
      for (let path = pathOf(field); path; path = path.slice(0, Math.max(path.lastIndexOf('/'), 0))) {
        const other = firstAt.get(path);
        if (other && other !== field) return [{ field, demand: `must not overlap with the file ${path}` }];
      }
      return [];
    });
  });
}

const separateItems = separateFiles('items[].path');

const PROJECTIONS = ['secret', 'configMap', 'downwardAPI', 'serviceAccountToken'];

const projection: Rules = [
  atMostOne(...PROJECTIONS),
  warns('The entry has no effect.', atLeastOne(...PROJECTIONS, 'clusterTrustBundle', 'podCertificate')),
  {
    secret: [{ name: required }, keysAsFiles],
    configMap: [{ name: required }, keysAsFiles],
    downwardAPI: fieldsAsFiles,
    serviceAccountToken: { path: [required, since(34, relativePath)], expirationSeconds: between(600, 2 ** 32) },
  },
];

const PROJECTED_FILES = ['[].secret.items[].path', '[].configMap.items[].path', '[].downwardAPI.items[].path'];

/** The pod and the volume give the claim its name. */
const claimMetadata: Rules = [labelsAndAnnotations, { name: forbidden, namespace: forbidden }];

const sources: Table = {
  emptyDir: { sizeLimit: notNegativeQuantity },
  secret: [{ secretName: required, defaultMode: fileMode }, keysAsFiles, separateItems],
  configMap: [{ name: required, defaultMode: fileMode }, keysAsFiles, separateItems],
  downwardAPI: [{ defaultMode: fileMode }, fieldsAsFiles, separateItems],
  projected: {
    defaultMode: fileMode,
    sources: [
      each(projection),
      unique(...PROJECTED_FILES),
      separateFiles(...PROJECTED_FILES, '[].serviceAccountToken.path'),
    ],
  },
  persistentVolumeClaim: { claimName: required },
  ephemeral: { volumeClaimTemplate: [required, { metadata: claimMetadata, spec: [required, claimSpec] }] },
  gitRepo: [
    { repository: required, directory: relativePath },
    deprecated(
      'Kubernetes 1.33 and later do not mount it by default.',
      must('give way to an init container that clones', ({ isSet }) => isSet),
    ),
  ],
};

/** A volume without a source is an emptyDir. */
const volume: Rules = [
  { name: [required, dnsLabel] },
  atMostOne(...Object.keys(sources), ...Object.keys(storageSources)),
  sources,
  storageSources,
  { csi: { nodePublishSecretRef: { name: required } } },
  currentDriver,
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
