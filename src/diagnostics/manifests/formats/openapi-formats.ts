import type { Schema } from '../../../model/target/schema';
import { isBase64 } from '../../text/base64';
import { parseCidr, parseIp, parseUrl } from './addresses';
import { parseQuantity } from './quantity';

interface Format {
  /** Completes "… must be". */
  readonly wanted: string;
  holds(text: string): boolean;
}

const format = (wanted: string, test: RegExp | ((text: string) => unknown)): Format => ({
  wanted,
  holds: (text) => (test instanceof RegExp ? test.test(text) : Boolean(test(text))),
});

const uuid = (version: string, variant: string): RegExp =>
  new RegExp(`^[\\da-f]{8}-?[\\da-f]{4}-?${version}[\\da-f]{3}-?${variant}[\\da-f]{3}-?[\\da-f]{12}$`, 'i');

const TIME = format('a time such as 2025-01-31T12:00:00Z', isDateTime);
const QUANTITY = format('a quantity such as 500m, 2 or 128Mi', (text) => parseQuantity(text.trim()) !== undefined);

/** The formats that Go types check while they are decoded. */
const NATIVE_FORMATS = new Map(
  Object.entries({ byte: format('base64 text', isBase64), 'date-time': TIME, quantity: QUANTITY }),
);

/** The formats that the server checks in a custom resource. It ignores any other, and the dashes in a name. */
const CUSTOM_FORMATS = new Map(
  Object.entries({
    byte: format('base64 text on one line', (text) => /^\S+$/.test(text) && isBase64(text)),
    datetime: TIME,
    date: format('a date such as 2025-01-31', isDate),
    duration: format(
      'a duration such as 30s or 1h30m',
      /^[+-]?0$|\d\.?\s*(([nuµμm]s|[smhdw]|hr|wk)(?![a-zµ])|nano|micro|milli|sec|min|hour|day|week)/i,
    ),
    uri: format('an absolute URI or path', parseUrl),
    email: format('an email address', /[^@\s]@[^@\s]/),
    hostname: format('a host name', isHostname),
    ipv4: format('an IPv4 address', (text) => text.includes('.') && parseIp(text)),
    ipv6: format('an IPv6 address', (text) => text.includes(':') && parseIp(text)),
    cidr: format('a CIDR range such as 10.0.0.0/16', parseCidr),
    mac: format('a MAC address', /^[\da-f]{2}([:-][\da-f]{2}){5,19}$|^[\da-f]{4}(\.[\da-f]{4}){2,9}$/i),
    uuid: format('a UUID', uuid('[\\da-f]', '[\\da-f]')),
    uuid3: format('a version 3 UUID', uuid('3', '[\\da-f]')),
    uuid4: format('a version 4 UUID', uuid('4', '[89ab]')),
    uuid5: format('a version 5 UUID', uuid('5', '[89ab]')),
    bsonobjectid: format('24 hexadecimal digits', /^[\da-f]{24}$/i),
    hexcolor: format('a colour such as #ff8800', /^#?([\da-f]{3}){1,2}$/i),
  }),
);

/** What a value must be for its Go type to decode it, if it is not that. */
export function describeNativeFault(value: unknown, { format: name = '' }: Schema): string | undefined {
  if (typeof value === 'number') return describeOverflow(value, name);
  return typeof value === 'string' ? describeFault(value, NATIVE_FORMATS.get(name)) : undefined;
}

/** What a custom resource's string must be for its format, if it is not that. */
export function describeFormatFault(text: string, name: string): string | undefined {
  return describeFault(text, CUSTOM_FORMATS.get(name.replaceAll('-', '')));
}

function describeFault(text: string, expected: Format | undefined): string | undefined {
  return expected && !expected.holds(text) ? expected.wanted : undefined;
}

function describeOverflow(value: number, name: string): string | undefined {
  if (name === 'int32' && (value < -(2 ** 31) || value >= 2 ** 31)) return 'between -2147483648 and 2147483647';
  return name === 'int64' && Math.abs(value) > 2 ** 63 ? 'within the range of a 64-bit integer' : undefined;
}

function isDate(text: string): boolean {
  // The round trip refuses 30 February, which Date would take for a day in March.
  return (
    /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && new Date(text).toISOString().startsWith(text)
  );
}

function isDateTime(text: string): boolean {
  return (
    isDate(text.slice(0, 10)) && /^T([01]?\d|2[0-3])(:[0-5]\d){2}([.,]\d+)?(Z|[+-]\d\d:\d\d)$/i.test(text.slice(10))
  );
}

function isHostname(text: string): boolean {
  return text.length <= 255 && text.split('.').every((label) => /^(?!-)[\p{L}\p{S}\d-]{1,63}$/u.test(label));
}
