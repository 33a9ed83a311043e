import { isQualifiedName } from '../../formats/names';
import { textMust } from '../engine/checks';
import { where } from '../engine/conditions';
import type { Field } from '../engine/field';
import { type Check, eachKey, eachValue, type Rules, type Violation } from '../engine/rules';
import { millisOf, notAbove, notNegativeQuantity, wholeQuantity } from './quantities';

const CONTAINER_RESOURCE = /^(?:cpu|memory|ephemeral-storage)$|^hugepages-|\//;

const isExtended = ({ key }: Field): boolean => String(key).includes('/') && !String(key).includes('kubernetes.io/');

export const containerResourceName = textMust(
  'be cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a prefix, such as example.com/gpu',
  (name) => CONTAINER_RESOURCE.test(name) && isQualifiedName(name),
);

export const resourceList: Rules = [
  eachKey(containerResourceName),
  eachValue(notNegativeQuantity, where(isExtended, wholeQuantity)),
];

const notOvercommitted: Check = (resources) => {
  const limits = resources.get('limits');
  const limitOf = new Map(limits.entries.map((limit) => [limit.key, limit]));
  return resources.get('requests').entries.flatMap((field): Violation[] => {
    if (!field.isSet || !(isExtended(field) || String(field.key).startsWith('hugepages-'))) return [];
    const limit = limitOf.get(field.key);
    const differs = limit ? limit.isSet && (millisOf(field) ?? Infinity) < (millisOf(limit) ?? 0) : limits.isClosed;
    return differs ? [{ field, demand: 'needs an equal limit, since this resource cannot be overcommitted' }] : [];
  });
};

export const resources: Rules = [
  { limits: resourceList, requests: resourceList },
  notAbove('requests', 'limits'),
  notOvercommitted,
];
