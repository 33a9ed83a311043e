import type { SourceText } from '../../render/source-texts';

const REFERENCE = /^\$(ref|dynamicRef|recursiveRef)$/;
/** The dialects that Helm carries. */
const DIALECT = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/20(19-09|20-12)\/)?schema#?$/;

const known = new WeakMap<SourceText, boolean>();

/** Whether Helm would have to fetch another document to apply this values.schema.json. */
export function refersElsewhere(schema: SourceText): boolean {
  const refers = known.get(schema) ?? hasOutsideReference(schema.text);
  known.set(schema, refers);
  return refers;
}

function hasOutsideReference(json: string): boolean {
  let found = false;
  try {
    JSON.parse(json, (key, value: unknown) => {
      if (typeof value === 'string')
        found ||= REFERENCE.test(key) ? !value.startsWith('#') : key === '$schema' && !DIALECT.test(value);
      return value;
    });
  } catch (error) {
    // Helm has its own complaint about what is not JSON. What nests too deep to look through may hold anything.
    return !(error instanceof SyntaxError);
  }
  return found;
}
