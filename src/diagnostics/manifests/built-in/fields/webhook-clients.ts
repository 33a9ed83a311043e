import { parseUrl } from '../../formats/addresses';
import { isSubdomain } from '../../formats/names';
import { exactlyOne, must, required, textMust, unique } from '../engine/checks';
import { textsAt } from '../engine/paths';
import { each, type Rules, type Table } from '../engine/rules';
import { letterLabel, portNumber } from './formats';

export const serviceReference: Table = { name: required, namespace: required, port: portNumber };

const url = textMust('be an https URL without a user, a query or a fragment', (text) => {
  const parsed = parseUrl(text);
  return parsed?.scheme === 'https' && parsed.host !== '' && parsed.query === '' && !/^[^/]*\/\/[^/?#]*@|#./.test(text);
});

const servicePath = textMust(
  "start with '/' and have lower-case letters, digits, '-' and '.' in each segment",
  (path) => {
    return path === '/' || (path.startsWith('/') && path.slice(1).replace(/\/$/, '').split('/').every(isSubdomain));
  },
);

/** How the server reaches an admission or a conversion webhook. */
export const clientConfig: Rules = [
  required,
  exactlyOne('service', 'url'),
  { url, service: [serviceReference, { path: servicePath }] },
];

export const reviewVersions: Rules = [
  required,
  each(letterLabel),
  unique('[]'),
  must('include v1 or v1beta1', (list) => {
    const versions = textsAt(list, '[]');
    return versions !== undefined && !versions.has('v1') && !versions.has('v1beta1');
  }),
];
