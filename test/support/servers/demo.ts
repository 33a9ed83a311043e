import { cpSync } from 'node:fs';
import { afterAll, beforeAll } from 'vitest';
import type { ControlPlane, ControlPlaneOptions } from '../../../scripts/sandbox/control-plane';
import { type Demo, stageDemo } from '../../../scripts/sandbox/demo';
import { EXAMPLES } from '../../../scripts/sandbox/project';
import { useControlPlane } from '../cluster';

/** A control plane with the faults of examples/ staged, for the enclosing `describe`. */
export function useDemo(options?: ControlPlaneOptions) {
  const plane = useControlPlane(options);
  let demo: Demo;
  beforeAll(async () => {
    demo = await stageDemo(plane());
  });
  afterAll(() => demo?.stop());
  return { plane, demo: () => demo };
}

let copies = 0;

/** A workspace that a test may change. */
export function copyOfExamples(plane: ControlPlane) {
  const folder = plane.path(`workspace-${++copies}/examples`);
  cpSync(EXAMPLES, folder, { recursive: true });
  return folder;
}
