import { propertyOf, type Schema } from '../../../model/target/schema';

/**
 * What a kind's schema says of its status: that it has a `verdict` on the object, that it has only `details` or no room
 * for anything, or that it is `free` in form. It is `undeclared` also where the schema is not known.
 */
export type DeclaredStatus = 'verdict' | 'details' | 'free' | 'undeclared';

const VERDICT_FIELD = /conditions$|phase$|state$|^status$|health|ready|available|^observedGeneration$/i;

export function declaredStatus(schema: Schema | undefined): DeclaredStatus {
  const status = propertyOf(schema, 'status');
  if (!status) return 'undeclared';
  if (Object.keys(status.properties ?? {}).some((field) => VERDICT_FIELD.test(field))) return 'verdict';
  return status.type !== 'object' || status.additionalProperties || status.preservesUnknownFields ? 'free' : 'details';
}
