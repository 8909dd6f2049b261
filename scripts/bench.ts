// Usage: bench [names of benchmarks]
import { run } from './programs';
import { projectRoot } from './project';
import { packageExtension } from './vsix';

await packageExtension();
await run(process.execPath, ['--import', 'tsx', 'test/bench/main.ts', ...process.argv.slice(2)], {
  cwd: projectRoot,
});
