import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { makeTemporaryFolder } from '../../scripts/temporary-folder';
import { testedAgents } from './agents/temporary-home';

/** A folder that comes first on the editor's PATH. It has every agent that is probed, so no probe finds the machine's. */
export class Programs {
  readonly environment: Record<string, string> = {};
  folder = '';

  create() {
    this.folder = makeTemporaryFolder('socratic-bin-');
    this.environment.PATH = `${this.folder}:${path.dirname(process.execPath)}:/usr/bin:/bin`;
    this.reset();
  }

  reset() {
    rmSync(this.folder, { recursive: true, force: true });
    for (const { command } of testedAgents) this.install(command, 'exit 127');
  }

  /** Writes a program as a shell script, and gives its path. */
  install(name: string, script: string) {
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(path.join(this.folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return path.join(this.folder, name);
  }
}
