import { createVSIX } from '@vscode/vsce';
import { PROJECT } from './project';

/**
 * Packages what `npm run build` wrote. The Marketplace shows a README's pictures only from a web address, so a release
 * passes the one under which the repository's files are served.
 */
export function packageExtension(file: string, baseUrl?: string): Promise<void> {
  return createVSIX({
    cwd: PROJECT,
    packagePath: file,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: baseUrl !== undefined,
    baseContentUrl: baseUrl,
    baseImagesUrl: baseUrl,
  });
}
