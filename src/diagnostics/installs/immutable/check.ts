import type { KubeObject } from '../../../model/object';
import type { Problem } from '../../../model/rule';
import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import { splitApiVersion } from '../../../model/target/discovery';
import type { Schema } from '../../../model/target/schema';
import { plural } from '../../text/plural';
import { ComparedField } from './compared-field';
import type { Frozen, UpdateRule } from './frozen';
import { UPDATE_RULES } from './kinds';
import { describeLive, nameOf, restoring } from './live-values';
import { customResource, freezesFields } from './transition-rules';

/** What is known of the cluster. Both are optional, and each makes the verdict more exact. */
interface Server {
  readonly minorVersion?: number;
  /** The schema of the object's kind. */
  readonly schema?: Schema;
}

type Type = Pick<KubeObject, 'apiVersion' | 'kind'>;

/** Whether the live object is worth a request. For a custom resource, only its schema can tell. */
export function hasImmutableFields(object: Type, schema?: Schema): boolean {
  return updateRuleOf(object, schema) !== undefined;
}

/** The changes for which the server would refuse `kubectl apply`. `live` is in the object's own apiVersion. */
export function checkImmutable(
  object: KubeObject,
  live: Readonly<Record<string, unknown>>,
  context: string,
  { minorVersion, schema }: Server = {},
): Problem[] {
  const compared = ComparedField.root(object, live, schema);
  // A patch is not all that is applied, and an object that is being deleted is about to make room for the new one.
  if (object.partial || compared.at('metadata.deletionTimestamp').live !== undefined) return [];
  const frozen = updateRuleOf(object, schema)?.(compared, minorVersion) ?? [];
  return frozen.flatMap((one) => problemOf(one, compared, context) ?? []);
}

function updateRuleOf({ apiVersion, kind }: Type, schema: Schema | undefined): UpdateRule | undefined {
  if (isBuiltInGroup(splitApiVersion(apiVersion).group)) return UPDATE_RULES.get(`${apiVersion} ${kind}`);
  return freezesFields(schema) ? customResource : undefined;
}

function problemOf({ differences, rule, advice }: Frozen, object: ComparedField, context: string): Problem | undefined {
  const [first, ...others] = differences;
  if (!first) return undefined;
  const more = others.length > 0 ? ` (and ${plural(others.length, 'more difference')})` : '';
  const undo = others.length > 0 ? 'Undo the changes' : first.how === 'added' ? 'Remove it' : 'Restore it';
  const message = `${describeLive(first, context)}${more}, and ${rule}. ${undo}, or ${advice}.`;
  // Such a Job deletes itself, and may be gone by the time that this is applied.
  const ttl = object.get('kind').live === 'Job' ? object.at('spec.ttlSecondsAfterFinished').live : undefined;
  const expires = typeof ttl === 'number';
  const fix = restoring(differences, object, context);
  return {
    code: 'immutable-field',
    severity: expires ? 'warning' : 'error',
    message: expires ? `${message} The Job there deletes itself ${plural(ttl, 'second')} after it finishes.` : message,
    ...first.at.field.reportedAt,
    facts: { field: nameOf(first.at) },
    fixes: fix && [fix],
  };
}
