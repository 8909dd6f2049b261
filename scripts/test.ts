// Usage: test [unit | soak | editor | desktop | agents] [test files] [mocha's options]
import path from 'node:path';
import { messageOf, run } from './programs';
import { projectRoot } from './project';
import { runMocha, type Totals } from './testing/mocha';
import { loopbackOnlyWrapper } from './testing/network-namespace';

type Suite = (mochaArgs: string[]) => Promise<Totals>;

const SLOW_TESTS = ['--timeout', '120000', '--slow', '20000'];

const isTestFile = (arg: string): boolean => arg.endsWith('.test.ts');

function withFiles(folder: string, args: string[]): string[] {
  return args.some(isTestFile) ? args : [`test/${folder}/**/*.test.ts`, ...args];
}

/** A check adds to the totals only by failing. */
function check(program: string, ...args: string[]): Suite {
  return async () => {
    await run(process.execPath, [path.join(projectRoot, 'node_modules', program), ...args]);
    return { passed: 0, failed: 0 };
  };
}

// The editor's tools are imported on need: they take longer to load than a unit test takes to run.
async function prepareEditor(): Promise<void> {
  await (await import('./vsix')).packageExtension();
  await (await import('./editors/code-server-cache')).obtainCodeServer();
  await (await import('./editors/browser')).obtainBrowser();
}

const SUITES = {
  lint: check('eslint/bin/eslint.js', '--max-warnings', '0', '.'),
  format: check('prettier/bin/prettier.cjs', '--check', '.'),
  types: check('typescript/bin/tsc'),
  unit: (args) => runMocha(withFiles('unit', args)),
  soak: (args) => runMocha(withFiles('soak', args)),
  editor: async (args) => {
    await prepareEditor();
    return runMocha([...SLOW_TESTS, ...withFiles('editor', args)]);
  },
  agents: async (args) => {
    (await import('./agent-cache')).installAgents();
    await prepareEditor();
    const wrapper = loopbackOnlyWrapper();
    if (!wrapper) console.log('No network namespace can be made here, so the agents can reach the network.');
    return runMocha([...SLOW_TESTS, ...withFiles('agents', args)], wrapper);
  },
  desktop: async () => (await import('./testing/desktop')).testOnDesktop(),
} satisfies Record<string, Suite>;

type SuiteName = keyof typeof SUITES;
const isSuiteName = (name: string): name is SuiteName => Object.hasOwn(SUITES, name);

function plan(args: string[]): [SuiteName, string[]][] {
  const [first = '', ...rest] = args;
  if (isSuiteName(first)) return [[first, rest]];
  if (args.length === 0)
    return (['lint', 'format', 'types', 'unit', 'soak', 'editor'] as const).map((n) => [n, []]);
  const files = args.filter(isTestFile);
  const options = args.filter((arg) => !isTestFile(arg));
  if (files.length === 0) return (['unit', 'editor'] as const).map((name) => [name, options]);
  const suites = new Map<SuiteName, string[]>();
  for (const file of files) {
    const [folder = ''] = path.relative(path.join(projectRoot, 'test'), file).split(path.sep);
    if (!isSuiteName(folder)) throw new Error(`${file} is in none of the test suites' folders.`);
    suites.set(folder, [file, ...(suites.get(folder) ?? options)]);
  }
  return [...suites];
}

let passed = 0;
let failed = 0;
for (const [name, args] of plan(process.argv.slice(2))) {
  console.log(`\n== ${name}`);
  const suite: Suite = SUITES[name];
  try {
    const totals = await suite(args);
    passed += totals.passed;
    failed += totals.failed;
  } catch (error) {
    console.error(`The ${name} step failed. ${messageOf(error)}`);
    failed += 1;
  }
}
if (passed + failed === 0) console.log('No test was run.');
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed === 0 && passed > 0 ? 0 : 1;
