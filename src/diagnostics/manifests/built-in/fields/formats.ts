import { parseCidr, parseIp, widthOf } from '../../formats/addresses';
import { isDnsLabel, isLabelValue, isLetterLabel, isQualifiedName, isSubdomain } from '../../formats/names';
import { between, must, notNegative, startsWith, textMust } from '../engine/checks';
import { warns, where } from '../engine/conditions';
import { type Rules, until } from '../engine/rules';

const ENDS = 'with a letter or digit at each end';
const WORD_RULE = `at most 63 letters, digits, '-', '_' and '.', ${ENDS}`;

export const DNS_LABEL = `be at most 63 lower-case letters, digits and '-', ${ENDS}`;
const LETTER_LABEL = `${DNS_LABEL}, and start with a letter`;
export const SUBDOMAIN = `be at most 253 lower-case letters, digits, '-' and '.', ${ENDS} and around each '.'`;
const QUALIFIED_NAME = `be ${WORD_RULE}, after an optional prefix such as example.com/`;

export const dnsLabel = textMust(DNS_LABEL, isDnsLabel);
export const letterLabel = textMust(LETTER_LABEL, isLetterLabel);
export const serviceNameStart = until(
  36,
  textMust('start with a letter', (name) => !/^\d/.test(name)),
);
export const subdomain = textMust(SUBDOMAIN, isSubdomain);
export const qualifiedName = textMust(QUALIFIED_NAME, isQualifiedName);
export const anyCaseQualifiedName = textMust(QUALIFIED_NAME, (text) => isQualifiedName(text.toLowerCase()));
export const labelValue = textMust(`be ${WORD_RULE}`, isLabelValue);
export const ipAddress = textMust('be an IP address', (text) => parseIp(text) !== undefined);
export const cidr = textMust('be an address range such as 10.0.0.0/8', (text) => parseCidr(text.trim()) !== undefined);

const NOT_PORTABLE = 'Programs read it in different ways, and a later Kubernetes will refuse it.';

/** For an address or a range. */
export const plainAddress: Rules = warns(
  NOT_PORTABLE,
  textMust('have no leading zeros, and not be an IPv4 address in IPv6 form', (text) => {
    return !/^(?:\d+\.){0,3}0\d+(?:[./]|$)|^::ffff:\d+\./i.test(text.trim());
  }),
);

export const plainRange: Rules = [
  plainAddress,
  warns(
    NOT_PORTABLE,
    textMust('start at the first address of its range, or be a single address', (text) => {
      const range = parseCidr(text.trim());
      return !range || range.ip.bits % (1n << BigInt(widthOf(range.ip) - range.prefixLength)) === 0n;
    }),
  ),
];

export const kindName = textMust("be at most 63 letters, digits and inner '-', and start with a letter", (text) => {
  return isLetterLabel(text.toLowerCase());
});

export const apiVersion = textMust('be a version or a group and a version, such as apps/v1', (text) => {
  const [version = '', group, ...more] = text.split('/').reverse();
  return more.length === 0 && isLetterLabel(version) && (!group || isSubdomain(group));
});

export const pathSegment = textMust("not be '.' or '..', nor contain '/' or '%'", (text) => !/^\.\.?$|[/%]/.test(text));

export const dataKey = textMust(
  "be at most 253 letters, digits, '-', '_' and '.', and not be '.' or start with '..'",
  (text) => text.length <= 253 && /^[-\w.]+$/.test(text) && text !== '.' && !text.startsWith('..'),
);

export const noBackstep = textMust("not contain '..'", (text) => !text.split('/').includes('..'));
export const absolutePath = startsWith('/');
export const relativePath = [textMust('be a relative path', (text) => !text.startsWith('/')), noBackstep];

export const portNumber = between(1, 65535);
/** For a port field in which 0 means that it is not set. */
export const optionalPortNumber = where(({ number }) => number !== 0, portNumber);

export const portName = textMust(
  "be a port's name: at most 15 lower-case letters, digits and single inner '-', with at least one letter",
  (text) => text.length <= 15 && isDnsLabel(text) && /[a-z]/.test(text) && !text.includes('--'),
);

const isDigits = (text = ''): boolean => /^\d+$/.test(text);

/** For a field that takes a port's number or its name. */
export const namedPort: Rules = [
  must('be written without quotes, since a string is taken for the name of a port', ({ text }) => isDigits(text)),
  where(({ text }) => !isDigits(text), portName),
];

export const countOrPercentage: Rules = [
  notNegative,
  textMust('be a number without quotes, or a percentage such as 25%', (text) => /^\d+%$/.test(text)),
];

export const upToAll: Rules = [
  countOrPercentage,
  textMust('not be more than 100%', (text) => !text.endsWith('%') || !(parseInt(text) > 100)),
];
