import type { ClientCapabilities, Connection } from 'vscode-languageserver';
import type { Workspace } from '../sources/workspace';
import type { Buffers } from './buffers';
import type { Clusters } from './clusters';

/** What every feature of the server works with. */
export interface Host {
  readonly connection: Connection;
  readonly capabilities: ClientCapabilities;
  readonly buffers: Buffers;
  readonly workspace: Workspace;
  readonly clusters: Clusters;
}
