import { splitApiVersion } from '../../model/target/discovery';

export interface ResourceAddress {
  readonly apiVersion: string;
  readonly resource: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
}

/** Each part is encoded, so that a name from a manifest or a log cannot add segments to the path. */
export function apiPath({ apiVersion, resource, namespace, name, subresource }: ResourceAddress): string {
  const { group, version } = splitApiVersion(apiVersion);
  const segments = [group ? 'apis' : 'api', group, version, namespace && 'namespaces', namespace, resource];
  return [...segments, name, subresource].map((segment) => (segment ? `/${encode(segment)}` : '')).join('');
}

function encode(segment: string): string {
  // Servers resolve dot segments even when they are encoded once.
  if (segment === '.' || segment === '..') return segment.replaceAll('.', '%252E');
  // The round trip replaces lone surrogates, which cannot be encoded.
  return encodeURIComponent(Buffer.from(segment).toString());
}
