import { parseArgs } from 'node:util';
import { name, version } from '../package.json';
import { packageExtension } from './sandbox/vsix';

const { values } = parseArgs({ options: { 'base-url': { type: 'string' } } });
void packageExtension(`${name}-${version}.vsix`, values['base-url']);
