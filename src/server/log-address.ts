import { URI } from 'vscode-uri';
import { type LogAddress, POD_LOG_SCHEME } from '../protocol';
import type { PodAddress } from '../state/window/documents';

/** Undefined for any document but a pod's log. */
function logAddressOf(uri: string): LogAddress | undefined {
  const { scheme, query } = URI.parse(uri);
  if (scheme !== POD_LOG_SCHEME) return undefined;
  const parameters = new URLSearchParams(query);
  const get = (name: keyof LogAddress): string => parameters.get(name) ?? '';
  const previous = get('previous') === 'true';
  return {
    context: get('context'),
    namespace: get('namespace'),
    pod: get('pod'),
    container: get('container'),
    previous,
  };
}

export function logAddressesOf(uris: readonly string[]): Map<string, LogAddress> {
  return new Map(
    uris.flatMap((uri) => {
      const log = logAddressOf(uri);
      return log ? [[uri, log]] : [];
    }),
  );
}

export function podOf(uri: string): PodAddress | undefined {
  const log = logAddressOf(uri);
  return log && { context: log.context, namespace: log.namespace, name: log.pod };
}
