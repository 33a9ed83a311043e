import type { Duration, UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { parseQuantity } from '../formats/quantity';
import { badArgument, inexact, type Library, Opaque, parseDuration } from './values';

class Quantity extends Opaque<number> {
  constructor(
    amount: number,
    /** Made of whole numbers only. */
    readonly isCounted: boolean,
  ) {
    super(amount);
  }
}

class Semver extends Opaque<{ release: readonly bigint[]; prerelease: readonly string[] }> {}

const DURATION = 'google.protobuf.Duration';
const TIMESTAMP = 'google.protobuf.Timestamp';
const SEMVER = /^((?:0|[1-9]\d{0,18})(?:\.(?:0|[1-9]\d{0,18})){2})(?:-([a-z\d.-]+))?(?:\+[a-z\d-]+(?:\.[a-z\d-]+)*)?$/i;

/** Quantities are decimal, so 100m and 200m make exactly 300m. The server's have more digits, and none below 1n. */
function quantityOf(amount: number, isCounted: boolean): Quantity {
  if (Number.isSafeInteger(amount)) return new Quantity(amount, isCounted && Math.abs(amount) < 1e14);
  const isHeld = Math.abs(amount) >= 1e-9 && Math.abs(amount) < 1e12;
  return isHeld ? new Quantity(Number(amount.toPrecision(15)), false) : inexact();
}

function quantity(text: string): Quantity {
  const amount = parseQuantity(text) ?? badArgument('a quantity');
  return /[\d.]{16}/.test(text) ? inexact() : quantityOf(amount, /^[+-]?\d+(?:[kMGT]|[KMGT]i)?$/.test(text));
}

function add(a: Quantity, b: Quantity | bigint, sign = 1): Quantity {
  const other = typeof b === 'bigint' ? quantityOf(Number(b), true) : b;
  return quantityOf(a.value + sign * other.value, a.isCounted && other.isCounted);
}

/** For the server, `1000m` and `1.5Gi` are no integers. */
function isInteger({ value, isCounted }: Quantity): boolean {
  return Number.isInteger(value) && (isCounted || inexact());
}

function parseSemver(text: string, normalize = false): Semver | undefined {
  const [, release, suffix] = SEMVER.exec(normalize ? normalized(text) : text) ?? [];
  const prerelease = suffix?.split('.') ?? [];
  if (!release || prerelease.some((part) => /^(0\d+)?$/.test(part))) return undefined;
  return new Semver({ release: release.split('.').map(BigInt), prerelease });
}

/** `v1.02` becomes `1.2.0`. */
function normalized(text: string): string {
  const [, release = '', suffix = ''] = /^v?([\d.]*)(.*)$/s.exec(text) ?? [];
  const parts = release.split('.').map((part) => part.replace(/^0+(?=\d)/, ''));
  while (parts.length < 3 && !suffix) parts.push('0');
  return parts.join('.') + suffix;
}

function compareSemver({ value: a }: Semver, { value: b }: Semver): number {
  const release = a.release.map((part, index) => Number(part - (b.release[index] ?? 0n))).find(Boolean);
  if (release) return release;
  if (a.prerelease.length === 0 || b.prerelease.length === 0) return b.prerelease.length - a.prerelease.length;
  // Padded with a character before all others, numbers sort by size and ahead of words.
  const [left = '', right = ''] = [a, b].map(({ prerelease }) =>
    prerelease.map((part) => (/^\d+$/.test(part) ? part.padStart(20, '!') : part)).join(' '),
  );
  return Number(left > right) - Number(left < right);
}

function comparisons<T>(type: string, compare: (a: T, b: T) => number): Library {
  return {
    [`${type}.isGreaterThan(${type}): bool`]: (a: T, b: T) => compare(a, b) > 0,
    [`${type}.isLessThan(${type}): bool`]: (a: T, b: T) => compare(a, b) < 0,
    [`${type}.compareTo(${type}): int`]: (a: T, b: T) => BigInt(Math.sign(compare(a, b))),
  };
}

const isSemver = (text: string, normalize?: boolean): boolean => parseSemver(text, normalize) !== undefined;
const semver = (text: string, normalize?: boolean): Semver => parseSemver(text, normalize) ?? badArgument('a version');

export const ORDERED_TYPES = { Quantity, Semver };

/** Kubernetes' quantity and semver libraries, and the standard conversions that the evaluator lacks. */
export const ORDERED: Library = {
  'isQuantity(string): bool': (text: string) => parseQuantity(text) !== undefined,
  'quantity(string): Quantity': quantity,
  'sign(Quantity): int': ({ value }: Quantity) => BigInt(Math.sign(value)),
  'Quantity.sign(): int': ({ value }: Quantity) => BigInt(Math.sign(value)),
  'Quantity.isInteger(): bool': isInteger,
  'Quantity.asInteger(): int': (amount: Quantity) => (isInteger(amount) ? BigInt(amount.value) : badArgument('whole')),
  'Quantity.asApproximateFloat(): double': ({ value }: Quantity) => value,
  'Quantity.add(Quantity): Quantity': add,
  'Quantity.add(int): Quantity': add,
  'Quantity.sub(Quantity): Quantity': (a: Quantity, b: Quantity) => add(a, b, -1),
  'Quantity.sub(int): Quantity': (a: Quantity, b: bigint) => add(a, b, -1),
  ...comparisons('Quantity', (a: Quantity, b: Quantity) => a.value - b.value),

  'isSemver(string): bool': isSemver,
  'isSemver(string, bool): bool': isSemver,
  'semver(string): Semver': semver,
  'semver(string, bool): Semver': semver,
  'Semver.major(): int': ({ value }: Semver) => value.release[0],
  'Semver.minor(): int': ({ value }: Semver) => value.release[1],
  'Semver.patch(): int': ({ value }: Semver) => value.release[2],
  ...comparisons('Semver', compareSemver),

  [`goDuration(string): ${DURATION}`]: (text: string) => parseDuration(text) ?? badArgument('a duration'),
  [`goDuration(${DURATION}): ${DURATION}`]: (duration: Duration) => duration,
  [`string(${DURATION}): string`]: (duration: Duration) => duration.toString(),
  [`timestamp(${TIMESTAMP}): ${TIMESTAMP}`]: (time: Date) => time,
  [`int(${TIMESTAMP}): int`]: (time: Date) => BigInt(Math.floor(time.getTime() / 1000)),
  'int(uint): int': (amount: UnsignedInt) => amount.valueOf(),
};
