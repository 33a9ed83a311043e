import { resolve } from 'node:path';
import { formatSnapshot, SNAPSHOT_FORMAT } from '../../cluster/targets/saved/snapshot';
import { plural } from '../../diagnostics/text/plural';
import { CommandFiles } from '../io/command-files';
import { writeStoredFile } from '../io/stored-files';
import { notice } from '../io/terminal';
import type { ClusterFlags } from './flags';
import { withTriage } from './with-triage';

export function snapshot(flags: ClusterFlags, file: string): Promise<void> {
  return withTriage(flags, new CommandFiles(undefined), async (triage) => {
    const { data, omissions } = await triage.snapshot();
    const text = await formatSnapshot(data);
    if (file === '-') process.stdout.write(text);
    else await writeStoredFile(SNAPSHOT_FORMAT, resolve(file), text);
    for (const omission of omissions) notice(omission);
    const source = [triage.status.context, data.serverVersion && `(${data.serverVersion})`].filter(Boolean).join(' ');
    notice(`Saved ${plural(data.kinds.length, 'kind')} of ${source}${file === '-' ? '' : ` in ${file}`}.`);
  });
}
