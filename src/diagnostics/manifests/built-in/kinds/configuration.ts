import { listOf } from '../../../text/lists';
import { must, required, textMust } from '../engine/checks';
import { is, when } from '../engine/conditions';
import { fieldAt } from '../engine/paths';
import { type Check, eachKey, type KindRules, type Rules } from '../engine/rules';
import { dataKey } from '../fields/formats';
import { namedAsSubdomain, sizeOf } from '../fields/metadata';

const MEBIBYTE = 1024 * 1024;

const keys = eachKey(dataKey);
const textData: Rules = [keys, must('hold at most 1 MiB', (map) => sizeOf(map, (_, text) => text.length) > MEBIBYTE)];

const keysAreDistinct: Check = (configMap) => {
  const textKeys = new Set(configMap.get('data').keys.map((key) => key.value));
  const repeated = configMap.get('binaryData').keys.filter((key) => key.isSet && textKeys.has(key.value));
  return repeated.map((field) => ({ field, demand: 'must not be a key of data too' }));
};

/** One of the keys must be present. Its value may be empty. */
function holdsKey(...names: string[]): Check {
  const demand = `needs the key ${listOf(names, 'or')}`;
  return (secret) => {
    const maps = [secret.get('data'), secret.get('stringData')];
    if (!maps.every((map) => map.isClosed && names.every((name) => !map.get(name).node))) return undefined;
    return { field: maps.find(({ node }) => node) ?? secret.get('data'), demand, missing: names };
  };
}

const json = textMust('be a JSON object', (text) => {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
});

const secretTypes: Rules = [
  when(is('type', 'kubernetes.io/tls'), holdsKey('tls.crt'), holdsKey('tls.key')),
  when(is('type', 'kubernetes.io/basic-auth'), holdsKey('username', 'password')),
  when(is('type', 'kubernetes.io/ssh-auth'), holdsKey('ssh-privatekey')),
  when(is('type', 'kubernetes.io/dockercfg'), holdsKey('.dockercfg')),
  when(is('type', 'kubernetes.io/dockerconfigjson'), holdsKey('.dockerconfigjson'), {
    stringData: { '.dockerconfigjson': json },
  }),
  when(is('type', 'kubernetes.io/service-account-token'), (secret) =>
    required(fieldAt(secret, 'metadata.annotations').get('kubernetes.io/service-account.name')),
  ),
];

export const CONFIGURATION_KINDS: KindRules = {
  'v1 ConfigMap': [namedAsSubdomain, { data: textData, binaryData: keys }, keysAreDistinct],
  'v1 Secret': [namedAsSubdomain, { data: keys, stringData: textData }, secretTypes],
};
