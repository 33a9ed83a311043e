// Lets a fresh clone build with nothing run before it.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild')) {
  // The flags undo what an outer `npm install --global` or `npm pack --dry-run` passes down in the environment.
  execSync('npm ci --global=false --dry-run=false --include=dev --ignore-scripts', { stdio: ['ignore', 2, 2] });
}
