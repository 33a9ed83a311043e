import type { Finding } from '../../../model/finding';
import { idOf } from '../../../model/id';
import type { JsonObject } from '../../../model/target/held-objects';
import { printable, shortened } from '../../text/plain-text';
import { maskSecrets } from '../../text/secrets';
import { referenceOf } from './fields';

const QUOTE_LENGTH = 400;

/** A controller gets this long to act before its silence counts as a failure. */
export const GRACE_MS = 2 * 60_000;

/** Text from the cluster, fit for a message: on one line, short, and with credentials masked. */
export function quoted(text: string): string {
  return shortened(maskSecrets(printable(text)).replace(/\s+/g, ' ').trim(), QUOTE_LENGTH);
}

export function sentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}

/** A finding that holds for the object now. `key` tells it from others of its code on that object. */
export function liveFinding(object: JsonObject, finding: Omit<Finding, 'id'>, key = ''): Finding {
  const reference = referenceOf(object);
  return { state: 'active', ...finding, id: idOf(reference, finding.code, key), object: reference };
}
