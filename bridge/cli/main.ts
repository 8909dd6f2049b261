import { codeOf, messageOf } from '../common/base/errors';
import { PRODUCT_VERSION } from '../common/base/version';
import { CommandError, EXIT, UsageError } from './subcommand';
import { subcommands } from './subcommands';
import { formatTable } from './table';

const isHelpFlag = (arg: string): boolean => arg === '--help' || arg === '-h';

function overview(): string {
  const rows = Object.entries(subcommands).map(([name, { summary }]) => [name, summary]);
  return [
    'Usage: socratic-shell <command> [options]',
    formatTable(rows).replace(/^/gm, '  '),
    'Each command has --help.',
  ].join('\n\n');
}

async function main([name, ...args]: string[]): Promise<number> {
  if (name === undefined) throw new UsageError(`A command is needed.\n\n${overview()}`);
  if (name === '--version' || name === 'help' || isHelpFlag(name)) {
    console.log(name === '--version' ? PRODUCT_VERSION : overview());
    return EXIT.ok;
  }
  const entry = Object.hasOwn(subcommands, name) ? subcommands[name] : undefined;
  if (!entry) throw new UsageError(`There is no command ${JSON.stringify(name)}.\n\n${overview()}`);
  const subcommand = await entry.load();
  if (args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).some(isHelpFlag)) {
    console.log(subcommand.help);
    return EXIT.ok;
  }
  return subcommand.run(args);
}

// The launcher needs this to run the editor's binary as Node. Programs started from here must not get it.
delete process.env.ELECTRON_RUN_AS_NODE;

// A reader that has had enough, such as `head`, is no fault.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? EXIT.ok : EXIT.failed));

main(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    console.error(`socratic-shell: ${messageOf(error)}`);
    const misused = String(codeOf(error)).startsWith('ERR_PARSE_ARGS');
    if (error instanceof CommandError) process.exitCode = error.exitCode;
    else process.exitCode = misused ? EXIT.usage : EXIT.failed;
  },
);
