import { afterAll, beforeAll, describe, inject } from 'vitest';
import { ControlPlane, type ControlPlaneOptions } from '../../scripts/sandbox/control-plane';

/** A `describe` that is skipped where programs are missing. find-programs.ts says so loudly, and fails in CI. */
export function describeWith(
  ...needs: ('cluster' | 'helm' | 'pipelines' | 'clients' | 'old clusters' | 'editor' | 'browser editor')[]
) {
  return describe.skipIf(needs.some((need) => inject('missing').includes(need)));
}

/** Starts a control plane for the enclosing `describe`. The returned function gives it, from any later hook or test. */
export function useControlPlane(options: ControlPlaneOptions = {}) {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await ControlPlane.start(options);
  });
  afterAll(() => plane?.stop());
  return () => plane;
}
