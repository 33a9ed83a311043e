import type { Workspace } from '../../sources/workspace';
import type { Contexts } from './contexts';
import type { Documents } from './documents';
import type { ProjectState } from './project-state';

/** What every part of a session works with. */
export interface Dependencies {
  readonly documents: Documents;
  readonly workspace: Workspace;
  readonly contexts: Contexts;
  readonly project: ProjectState;
  /** Why nothing may be rendered, and what would allow it. Undefined while rendering is allowed. */
  whyNotRendered(): string | undefined;
}
