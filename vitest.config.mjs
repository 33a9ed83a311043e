import { defineConfig } from 'vitest/config';

const NEEDS_CLUSTER = 'test/**/*.cluster.test.ts';
const NEEDS_EDITOR = 'test/**/*.editor.test.ts';
const slow = { testTimeout: 90_000, hookTimeout: 180_000, globalSetup: 'test/support/find-programs.ts' };

export default defineConfig({
  test: {
    maxWorkers: 2,
    setupFiles: 'test/support/isolate.ts',
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: [NEEDS_CLUSTER, NEEDS_EDITOR],
          testTimeout: 30_000,
        },
      },
      { extends: true, test: { name: 'cluster', include: [NEEDS_CLUSTER], ...slow, sequence: { groupOrder: 1 } } },
      {
        extends: true,
        test: { name: 'editor', include: [NEEDS_EDITOR], ...slow, maxWorkers: 1, sequence: { groupOrder: 2 } },
      },
    ],
  },
});
