import type { Workspace } from '../sources/workspace';
import type { Contexts } from './contexts';
import type { Documents } from './documents';

/** What every part of a session works with. */
export interface Dependencies {
  readonly documents: Documents;
  readonly workspace: Workspace;
  readonly contexts: Contexts;
}
