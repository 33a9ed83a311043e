// `kubectl apply` keeps each manifest in an annotation of its object, to learn next time which fields were removed.
import { asObject, asString, type JsonObject } from '../../../model/target/json';
import { parseObject } from '../../json';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** For all the annotations of an object together. */
const MAX_ANNOTATION_BYTES = 256 * 1024;

export function lastAppliedOf({ metadata }: JsonObject): JsonObject | undefined {
  return parseObject(asString(asObject(asObject(metadata)?.annotations)?.[LAST_APPLIED]) ?? '');
}

export function withLastApplied(manifest: JsonObject): JsonObject {
  const metadata = asObject(manifest.metadata);
  const written = asObject(metadata?.annotations ?? {});
  if (!metadata || !written) return manifest;
  const annotations = Object.fromEntries(Object.entries(written).filter(([key]) => key !== LAST_APPLIED));
  const annotated = (all: JsonObject): JsonObject => ({ ...manifest, metadata: { ...metadata, annotations: all } });
  const copy = `${asGoWritesIt(annotated(annotations))}\n`;
  // A webhook could quote a Secret's copy in a spelling that is not masked. So it is sent only where its size decides.
  if (manifest.kind === 'Secret' && Buffer.byteLength(copy) < MAX_ANNOTATION_BYTES) return manifest;
  return annotated({ ...annotations, [LAST_APPLIED]: copy });
}

/** Byte for byte, so that the size is right, and an unchanged manifest makes an empty patch. */
function asGoWritesIt(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(asGoWritesIt).join(',')}]`;
  const map = asObject(value);
  if (map) {
    const keys = Object.keys(map).sort();
    return `{${keys.map((key) => `${asGoWritesIt(key)}:${asGoWritesIt(map[key])}`).join(',')}}`;
  }
  return JSON.stringify(value).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
