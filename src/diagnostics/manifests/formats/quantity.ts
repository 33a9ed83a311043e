const QUANTITY = /^([+-]?\d*(?:\.\d*)?)(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_PREFIXES = 'num kMGTPE';
const BINARY_PREFIXES = ' KMGTPE';

/** The amount that a quantity such as `500m` or `1.5Gi` stands for. */
export function parseQuantity(text: string): number | undefined {
  const match = text ? QUANTITY.exec(text) : null;
  if (!match) return undefined;
  const [, written = '', binary, decimal, exponent = '0'] = match;
  const digits = /\d/.test(written) ? written : '0';
  if (binary) return Number(digits) * 1024 ** BINARY_PREFIXES.indexOf(binary);
  // Read as one literal, 100m is exactly 0.1.
  return Number(`${digits}e${decimal ? 3 * DECIMAL_PREFIXES.indexOf(decimal) - 9 : exponent}`);
}

/** The quantity for a size that is written as elsewhere: `512MB`, `2 GiB` or `1gi`. */
export function meantQuantity(text: string): string | undefined {
  const [, amount, prefix] = /^(\d+(?:\.\d+)?) ?([kmgt])(?:i?b|i)$/i.exec(text) ?? [];
  return amount && prefix && `${amount}${prefix.toUpperCase()}i`;
}
