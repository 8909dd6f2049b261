import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { obtainProgram } from '../../scripts/system-programs';
import { makeTemporaryFolder } from '../../scripts/temporary-folder';
import { shellQuote } from './fake-agent/fake-agent';

/** A real tmux server with a socket, a home and a configuration of its own. */
export class Tmux {
  readonly folder = makeTemporaryFolder('tmux-');
  readonly socket = path.join(this.folder, `tmux-${process.getuid!()}`, 'own');
  private readonly environment = { HOME: this.folder, TMUX_TMPDIR: this.folder, PATH: '/usr/bin:/bin' };
  private readonly options = ['-L', 'own', '-f', path.join(this.folder, 'tmux.conf')];

  constructor(readonly program: string) {
    const settings = [
      'default-shell /bin/sh',
      'default-command "HISTFILE= PS1=\'$ \' exec bash --norc"',
      'escape-time 0',
    ];
    writeFileSync(this.options[3], settings.map((setting) => `set -g ${setting}\n`).join(''));
  }

  run(...args: string[]) {
    const options = { env: this.environment, encoding: 'utf8' } as const;
    return execFileSync(this.program, [...this.options, ...args], options).trimEnd();
  }

  /** Runs a command that makes a pane, such as split-window, and gives the pane. */
  addPane(command: string, ...args: string[]) {
    const [id, pid] = this.run(command, '-d', '-P', '-F', '#{pane_id} #{pane_pid}', ...args).split(' ');
    return { id, pid: Number(pid) };
  }

  show(pane: { id: string }, format: string) {
    return this.run('display-message', '-p', '-t', pane.id, format);
  }

  /** What a user types at a prompt to run tmux with these arguments. */
  commandLine(...args: string[]) {
    const variables = Object.entries(this.environment).map((pair) => pair.join('='));
    const words = ['TERM=xterm-256color', ...variables, this.program, ...this.options, ...args];
    return `env ${words.map(shellQuote).join(' ')}`;
  }

  stop() {
    spawnSync(this.program, ['-S', this.socket, 'kill-server'], { env: this.environment });
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A new server for each test of the enclosing `describe`. */
export function useTmux() {
  let program: string;
  let current: Tmux;
  before('get tmux', async function () {
    this.timeout(600_000);
    program = await obtainProgram('tmux');
  });
  beforeEach(() => void (current = new Tmux(program)));
  afterEach(() => current.stop());
  return () => current;
}
