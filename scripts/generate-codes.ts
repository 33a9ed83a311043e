// Writes the list of log codes and the log part of docs/codes.md: npm run generate:codes
import { writeFileSync } from 'node:fs';
import { generatedFiles } from './log-classes/generated';

void generatedFiles().then((files) => files.forEach((text, path) => writeFileSync(path, text)));
