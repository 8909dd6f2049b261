// Usage: bench [names of benchmarks]
import { builtInAgents } from '../bridge/common/agents/catalog';
import { installAgents } from './agent-cache';
import { obtainBrowser } from './editors/browser';
import { obtainCodeServer } from './editors/code-server-cache';
import { run } from './programs';
import { projectRoot } from './project';
import { loopbackOnlyWrapper } from './testing/mocha';
import { packageExtension } from './vsix';

const names = process.argv.slice(2);
await packageExtension();
// Nothing can be downloaded under the wrapper.
await obtainCodeServer();
await obtainBrowser();
if (names.length === 0 || builtInAgents.some(({ id }) => names.includes(id))) await installAgents();

const wrapper = loopbackOnlyWrapper();
if (!wrapper) console.log('No network namespace can be made here, so the agents can reach the network.');
const [program, ...args] = [...(wrapper ?? []), process.execPath, '--import', 'tsx', 'test/bench/main.ts'];
await run(program, [...args, ...names], { cwd: projectRoot });
