import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { bundleProgram } from '../editors/profile';
import { projectRoot } from '../project';

const resultsSchema = z.array(z.object({ title: z.string(), error: z.string().optional() }));

export function parseHostResults(text: string): z.infer<typeof resultsSchema> {
  return resultsSchema.parse(JSON.parse(text));
}

/** Builds test/editor/host into a folder: the file for `extensionTestsPath`, and where it will report. */
export async function buildHostSuite(folder: string): Promise<{ entry: string; results: string }> {
  const entry = path.join(folder, 'host-suite/index.js');
  const results = path.join(folder, 'host-suite/results.json');
  const agent = path.join(folder, 'host-suite/fake-agent.js');
  await bundleProgram(path.join(projectRoot, 'test/editor/host/index.ts'), entry);
  await bundleProgram(path.join(projectRoot, 'test/support/fake-agent/program.ts'), agent);
  const paths = {
    results,
    agent,
    node: process.execPath,
    mocha: path.join(projectRoot, 'node_modules/mocha'),
  };
  await writeFile(path.join(folder, 'host-suite/paths.json'), JSON.stringify(paths));
  return { entry, results };
}
