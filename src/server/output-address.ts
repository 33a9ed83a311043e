import { URI } from 'vscode-uri';
import type { OutputAddress } from '../protocol';

/** By the URIs of the documents that show them. */
export function outputAddressesOf(uris: readonly string[]): Map<string, OutputAddress> {
  return new Map(
    uris.map((uri) => {
      const parameters = new URLSearchParams(URI.parse(uri).query);
      const get = (name: keyof OutputAddress): string => parameters.get(name) ?? '';
      return [uri, { source: get('source'), rendering: get('rendering') }];
    }),
  );
}
