import { listOf } from '../../../../text/lists';
import { isQualifiedName, isSubdomain } from '../../../formats/names';
import { parseQuantity } from '../../../formats/quantity';
import { exactlyOne, forbidden, must, oneOf, required, textMust } from '../../engine/checks';
import { has, unlessGate, when, where } from '../../engine/conditions';
import { each, type Rules, type Table, until } from '../../engine/rules';
import { dataKey, SUBDOMAIN, subdomain } from '../../fields/formats';
import { millisOf } from '../../fields/quantities';

/** Older servers take fewer names, but which ones depends on a feature gate. */
const variableName = textMust("be printable ASCII without '='", (name) => /^[ -<>-~]+$/.test(name));

const METADATA_FIELDS = ['metadata.name', 'metadata.namespace', 'metadata.uid'];
const SUBSCRIPT = /^metadata\.(labels|annotations)\['(.*)'\]$/s;

function podField(...paths: string[]): Table {
  const choices = [...METADATA_FIELDS, ...paths];
  const demand = `must be ${listOf([...choices, "metadata.labels['KEY']", "metadata.annotations['KEY']"], 'or')}`;
  const isValid = (path: string): boolean => {
    const [, map, key] = SUBSCRIPT.exec(path) ?? [];
    if (key !== undefined) return isQualifiedName(map === 'labels' ? key : key.toLowerCase());
    // The server still takes this old name of spec.nodeName.
    return choices.includes(path === 'spec.host' ? 'spec.nodeName' : path);
  };
  return {
    apiVersion: oneOf('v1'),
    fieldPath: [required, (field) => (field.text && !isValid(field.text) ? { field, demand, choices } : undefined)],
  };
}

export const podFieldInFile = podField('metadata.labels', 'metadata.annotations');

const podFieldInVariable = podField(
  ...['spec.nodeName', 'spec.serviceAccountName'],
  ...['status.hostIP', 'status.hostIPs', 'status.podIP', 'status.podIPs'],
);

const BYTE_DIVISORS = new Set([0, ...[0, 1, 2, 3, 4, 5, 6].flatMap((power) => [1000 ** power, 1024 ** power])]);

export const containerResourceField: Rules = [
  {
    resource: [
      required,
      textMust("be 'limits.' or 'requests.' and then cpu, memory, ephemeral-storage or hugepages-SIZE", (name) =>
        /^(?:limits|requests)\.(?:(?:cpu|memory|ephemeral-storage)$|hugepages-)/.test(name),
      ),
    ],
  },
  where((selector) => String(selector.get('resource').value).endsWith('.cpu'), {
    divisor: must('be 1 or 1m for cpu', (divisor) => ![0, 1, 1000].includes(millisOf(divisor) ?? 0)),
  }),
  where((selector) => /\.(?:memory$|ephemeral-storage$|hugepages-)/.test(String(selector.get('resource').value)), {
    divisor: must('be 1, or one unit such as 1k, 1M, 1Ki or 1Mi', (divisor) => {
      const bytes = divisor.number ?? parseQuantity(divisor.text ?? '');
      return bytes !== undefined && !BYTE_DIVISORS.has(bytes);
    }),
  }),
];

const keyReference: Table = { name: [required, subdomain], key: [required, dataKey] };

export const env: Rules = each(when(has('value'), { valueFrom: forbidden }), {
  name: [required, variableName],
  valueFrom: [
    exactlyOne('fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef', 'fileKeyRef'),
    {
      fieldRef: podFieldInVariable,
      resourceFieldRef: containerResourceField,
      configMapKeyRef: keyReference,
      secretKeyRef: keyReference,
      fileKeyRef: until(36, unlessGate('EnvFiles', forbidden)),
    },
  ],
});

/** The server checks these names as if they were prefixes, so a last '-' passes. */
const wholeReference: Table = {
  name: [required, textMust(SUBDOMAIN, (name) => isSubdomain(name.replace(/.-$/, 'a')))],
};

export const envFrom: Rules = each(exactlyOne('configMapRef', 'secretRef'), {
  prefix: variableName,
  configMapRef: wholeReference,
  secretRef: wholeReference,
});
