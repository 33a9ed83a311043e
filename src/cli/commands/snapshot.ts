import { resolve } from 'node:path';
import { formatSnapshot, SNAPSHOT_FORMAT } from '../../cluster/targets/saved/snapshot';
import { plural } from '../../diagnostics/text/plural';
import { CommandFiles } from '../io/command-files';
import { writeStoredFile } from '../io/stored-files';
import { notice } from '../io/terminal';
import type { ClusterFlags } from './flags';
import { withTarget } from './with-target';

export function snapshot(flags: ClusterFlags, file: string): Promise<void> {
  return withTarget(flags, new CommandFiles(undefined), async (target) => {
    const { data, omissions } = await target.snapshot();
    const text = await formatSnapshot(data);
    if (file === '-') process.stdout.write(text);
    else await writeStoredFile(SNAPSHOT_FORMAT, resolve(file), text);
    for (const omission of omissions) notice(omission);
    const source = [target.status.context, data.serverVersion && `(${data.serverVersion})`].filter(Boolean).join(' ');
    notice(`Saved ${plural(data.kinds.length, 'kind')} of ${source}${file === '-' ? '' : ` in ${file}`}.`);
  });
}
