import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { description, version } from '../../package.json';
import { isReleaseName, RELEASE_NAME_ADVICE } from '../model/install';
import { parseVersion, VERSION_ADVICE } from '../model/target/release';
import type { ClusterFlags, ReportFlags } from './commands/flags';
import { reportBug, reportError } from './io/failures';
import { EXIT, FORMATS, type Report } from './report/report';

const EXAMPLES: Readonly<Record<string, readonly string[]>> = {
  check: [
    'kube-triage check deploy/ --context prod-eu',
    'kube-triage check deploy/ --fix',
    'kube-triage check --kubernetes-version 1.33',
    'kube-triage check --snapshot prod.snapshot.json --strict --format github',
    'kube-triage check charts/shop -f values-prod.yaml --set image.tag=1.4.2',
  ],
  logs: [
    'kubectl logs -n ops deploy/backup-operator | kube-triage logs -',
    'kube-triage logs operator.log --offline --fix --workspace ./chart',
  ],
  operators: ['kube-triage operators -n ops', 'kube-triage operators --fix --grant list:secrets'],
  why: ['kube-triage why deployment/web -n shop', 'kube-triage why -f deploy/', 'kube-triage why -A'],
  snapshot: ['kube-triage snapshot prod.snapshot.json --context prod-eu'],
  doctor: ['kube-triage doctor --context prod-eu'],
  lsp: ['kube-triage lsp --stdio'],
};

const EXIT_HELP = `Exit status:
  0  no finding is an error
  1  a finding is an error or, for why and --fail-on warning, a warning
  2  the job could not be done, or Kube Triage ran into a bug`;

export async function run(argv: readonly string[]): Promise<void> {
  try {
    await defineProgram().parseAsync(argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) reportError(error);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.clean : EXIT.notDone;
  }
}

function defineProgram(): Command {
  const program = new Command('kube-triage')
    .description(description)
    .version(version)
    .exitOverride()
    .showHelpAfterError('Run with --help for usage.')
    // These are options of the program, so that they may stand before or after the command, as with kubectl.
    .option('--kubeconfig <file>', 'the kubeconfig to use (default: $KUBECONFIG, else ~/.kube/config)')
    .option('--context <name>', 'the context to use (default: the current one)')
    .option('-n, --namespace <name>', "the namespace to use (default: the context's)")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', `${examples(Object.values(EXAMPLES).flatMap((lines) => lines.slice(0, 1)))}\n\n${EXIT_HELP}`);
  const command = (name: string, summary: string): Command =>
    program
      .command(name)
      .description(summary)
      .addHelpText('after', examples(EXAMPLES[name] ?? []));

  const offline = new Option('--offline', 'send no request; use the cache or the bundled catalog');
  reporting(
    command('check', 'check manifests, charts and overlays against the cluster'),
    async () => (await import('./check/check')).check,
  )
    .argument('[paths...]', 'files, folders, or - for standard input (default: the current folder)')
    .option('--fix', 'write the safe fixes, and report what is left')
    .option('--workspace <dir>', 'also look here for CRDs, overlays, HelmReleases and Applications')
    .option('-f, --values <file>', 'render the chart with this values file (repeatable)', collect)
    .option('--set <key=value>', 'render the chart with this value (repeatable)', assignment)
    .option('--release <name>', 'render charts under this release name', releaseName)
    .option('--no-render', 'do not run helm or kustomize; check their files as text')
    .addOption(
      new Option('--kubernetes-version <1.N>', 'check against this release, with no cluster')
        .argParser(kubernetesVersion)
        .conflicts('snapshot'),
    )
    .option('--snapshot <file>', 'check against this snapshot, with no cluster')
    .addOption(offline)
    .addOption(
      new Option('--server-dry-run', 'also ask the API server, with its webhooks and policies').conflicts([
        'offline',
        'kubernetesVersion',
        'snapshot',
      ]),
    )
    .option('--exclude <glob>', 'leave out these files and folders (repeatable)', glob)
    .addOption(new Option('--fail-on <level>', 'the lowest level that exits 1').choices(['error', 'warning']))
    .option('--strict', 'exit 2 if an object went unchecked')
    .option('--baseline <file>', 'accept the findings in this file')
    .option('--write-baseline <file>', "accept today's findings, by writing them to this file");

  command('snapshot', 'save what check needs of the cluster, to be committed and used without credentials')
    .argument('<file>', 'the file to write, or - for standard output')
    .action(async (file: string, _flags, self: Command) => {
      await (await import('./commands/snapshot')).snapshot(self.optsWithGlobals<ClusterFlags>(), file);
    });

  granting(
    reporting(command('logs', 'classify the errors in saved logs'), async () => (await import('./commands/logs')).logs),
  )
    .argument('[files...]', 'log files, or - for standard input (the default)')
    .addOption(offline);

  granting(
    reporting(
      command('operators', "find the cluster's operators and classify their errors"),
      async () => (await import('./commands/operators')).operators,
    ),
  )
    .option('-l, --selector <selector>', 'also count pods with these labels as operators (repeatable)', collect)
    .option('--all', 'take every pod, not only operators and other API clients')
    .option('--tail <lines>', 'how many lines to read from the end of each log', positiveInteger, 2000);

  granting(
    reporting(
      command('why', 'follow an object to the cause of its trouble'),
      async () => (await import('./commands/why')).why,
    ),
  )
    .argument('[objects...]', 'KIND/NAME, as for kubectl (default: everything in the namespace)')
    .option('-f, --filename <path>', 'ask about the objects in this file or folder, or - (repeatable)', collect)
    .option('-A, --all-namespaces', 'ask about everything in the cluster');

  reporting(
    command('doctor', 'say why the cluster cannot be used, or what is broken in it'),
    async () => (await import('./commands/doctor')).doctor,
  );

  command('lsp', 'run the language server, for any editor')
    .option('--stdio', 'talk over standard input and output (the default)')
    .addOption(new Option('--clientProcessId <id>').hideHelp())
    .addOption(offline)
    .action(async (_flags, self: Command) => {
      const { serve } = await import('../server/serve');
      // The server reports these to the editor and goes on running.
      process.off('unhandledRejection', reportBug);
      serve(self.optsWithGlobals<ClusterFlags>());
    });
  return program;
}

/** A job is loaded when it runs, so that no command pays for another's start-up. */
function reporting(command: Command, load: () => Promise<(flags: never, args: string[]) => Promise<Report>>): Command {
  return command
    .addOption(new Option('--format <format>', 'the form of the report').choices(FORMATS).default('text'))
    .action(async () => {
      const flags = command.optsWithGlobals<ReportFlags>();
      const report = await (await load())(flags as never, command.args);
      process.exitCode = await (await import('./report/print')).printReport(report, flags.format);
    });
}

function granting(command: Command): Command {
  return command
    .option('--workspace <dir>', 'where the source of the roles and manifests is', '.')
    .option('--fix', 'write the finalizers rule, and the grants that --grant names')
    .option('--grant <verb:resource>', 'let --fix grant this too, such as list:pods (repeatable)', grant)
    .option('--no-render', 'do not run helm or kustomize; find the roles in the text of their files');
}

function examples(lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function grant(value: string, earlier?: readonly string[]): string[] {
  if (!/^[^:\s]+:[^:\s]+$/.test(value)) throw new InvalidArgumentError('Write it as VERB:RESOURCE, such as list:pods.');
  return collect(value, earlier);
}

function assignment(value: string, earlier?: readonly string[]): string[] {
  if (!/^[^=]+=/.test(value)) throw new InvalidArgumentError('Write it as KEY=VALUE, such as image.tag=1.4.2.');
  return collect(value, earlier);
}

function releaseName(value: string): string {
  if (!isReleaseName(value)) throw new InvalidArgumentError(RELEASE_NAME_ADVICE);
  return value;
}

function kubernetesVersion(value: string): string {
  if (!parseVersion(value)) throw new InvalidArgumentError(VERSION_ADVICE);
  return value;
}

function glob(value: string, earlier?: readonly string[]): string[] {
  if (value === '' || value.length > 4096) throw new InvalidArgumentError('A glob has from 1 to 4096 characters.');
  return collect(value, earlier);
}

function positiveInteger(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(value);
}
