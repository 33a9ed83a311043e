import { join } from 'node:path';

// Every script and test runs from the project's root, as npm starts them.
export const PROJECT = process.cwd();
export const EXAMPLES = join(PROJECT, 'examples');
export const CLI = join(PROJECT, 'dist', 'cli.cjs');
export const SERVER = join(PROJECT, 'dist', 'server.cjs');
