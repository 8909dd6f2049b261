// What an editor loads as `extensionTestsPath`. scripts/testing/host-suite.ts bundles it.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type MochaClass from 'mocha';
import { paths } from './paths';

export async function run() {
  // Mocha loads its parts by name, so it is not bundled.
  const Mocha: typeof MochaClass = createRequire(__filename)(paths.mocha);
  const mocha = new Mocha({ timeout: 60_000 });
  mocha.suite.emit('pre-require', globalThis, __filename, mocha);
  await import('./extension.suite');

  const results: { title: string; error?: string }[] = [];
  const failures = await new Promise<number>((resolve) => {
    mocha
      .run(resolve)
      .on('pass', (test) => results.push({ title: test.fullTitle() }))
      .on('fail', (test, error) => results.push({ title: test.fullTitle(), error: String(error.stack) }));
  });
  writeFileSync(paths.results, JSON.stringify(results));
  if (failures > 0) throw new Error(`${failures} tests failed in the extension host.`);
}
