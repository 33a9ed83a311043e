import { isQualifiedName } from '../../formats/names';
import { parseQuantity } from '../../formats/quantity';
import { must, textMust } from '../engine/checks';
import { where } from '../engine/conditions';
import type { Field } from '../engine/field';
import { type Check, eachKey, eachValue, type Rules, since, type Violation } from '../engine/rules';
import { millisOf, notAbove, notNegativeQuantity, wholeBytes, wholeQuantity } from './quantities';

const CONTAINER_RESOURCE = /^(?:cpu|memory|ephemeral-storage)$|^hugepages-|\//;

const isExtended = ({ key }: Field): boolean => String(key).includes('/') && !String(key).includes('kubernetes.io/');

const HUGE_PAGES = 'hugepages-';
export const isHugePages = ({ key }: Field): boolean => String(key).startsWith(HUGE_PAGES);

const wholePages = must('be a multiple of the page size', (field) => {
  const page = parseQuantity(String(field.key).slice(HUGE_PAGES.length));
  return !page || Math.ceil((millisOf(field) ?? 0) / 1000) % page !== 0;
});

export const containerResourceName = textMust(
  'be cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a prefix, such as example.com/gpu',
  (name) => CONTAINER_RESOURCE.test(name) && isQualifiedName(name),
);

export const resourceList: Rules = [
  eachKey(containerResourceName),
  eachValue(notNegativeQuantity, where(isExtended, wholeQuantity)),
  { memory: wholeBytes, 'ephemeral-storage': wholeBytes },
];

const notOvercommitted: Check = (resources) => {
  const limits = resources.get('limits');
  const limitOf = new Map(limits.entries.map((limit) => [limit.key, limit]));
  return resources.get('requests').entries.flatMap((field): Violation[] => {
    if (!field.isSet || !(isExtended(field) || isHugePages(field))) return [];
    const limit = limitOf.get(field.key);
    const differs = limit ? limit.isSet && (millisOf(field) ?? Infinity) < (millisOf(limit) ?? 0) : limits.isClosed;
    return differs ? [{ field, demand: 'needs an equal limit, since this resource cannot be overcommitted' }] : [];
  });
};

export const hugePagesNotAlone: Check = (resources) => {
  const lists = [resources.get('limits'), resources.get('requests')];
  const field = lists.flatMap(({ entries }) => entries).find((one) => isHugePages(one) && one.isSet);
  const isAlone = field && lists.every((list) => list.get('cpu').isUnset && list.get('memory').isUnset);
  return isAlone ? { field, demand: 'needs a request or a limit of cpu or memory beside it' } : undefined;
};

/** For the resources of a container, and for those of a pod as a whole. */
export const requestsAndLimits: Rules = [
  notAbove('requests', 'limits'),
  notOvercommitted,
  { limits: since(22, eachValue(where(isHugePages, wholePages))) },
];

export const resources: Rules = [
  { limits: resourceList, requests: resourceList },
  requestsAndLimits,
  hugePagesNotAlone,
];
