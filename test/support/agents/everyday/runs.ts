import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import * as toml from 'smol-toml';
import { obtainProgram } from '../../../../scripts/system-programs';
import { Tmux } from '../../tmux';
import { connectedFiles } from '../checked-connect';
import type { RealAgents } from '../in-editor';
import type { RealAgent } from '../real-agent';
import type { Recipe } from '../recipes';
import type { Launch } from './habits';

/** One agent's runs, one at a time. Each is in the agent's own folder, and leaves its settings as they were. */
export class Runs {
  current?: RealAgent;
  private tmux?: Tmux;
  private readonly savedFiles = new Map<string, Buffer | undefined>();

  constructor(
    private readonly agents: RealAgents,
    private readonly recipe: Recipe,
  ) {}

  /** Ends the last run, and gives the new one as soon as its command is typed. */
  async start({ args, environment, settings = {}, seat }: Launch = {}) {
    const { agents, recipe } = this;
    const { editor, window } = agents;
    await this.stop();
    const own = Object.keys(recipe.files({ home: editor.home, folders: [], modelUrl: '' }));
    for (const name of [...own, ...connectedFiles(editor, recipe), ...Object.keys(settings)]) {
      const file = path.resolve(editor.home, name);
      this.savedFiles.set(file, existsSync(file) ? readFileSync(file) : undefined);
    }
    for (const [name, added] of Object.entries(settings)) addSettings(path.join(editor.home, name), added);

    const shell = seat === 'plain shell' ? { shellPath: '/bin/sh', env: { PS1: '$ ' } } : {};
    const terminal = await window.createTerminal({ name: recipe.id, cwd: recipe.id, ...shell });
    this.current = agents.adopt(recipe, terminal);
    const script = editor.path(`start-${recipe.id}`);
    const inPane = seat === 'tmux' ? await this.openPane(this.current) : {};
    writeFileSync(script, `exec ${agents.shellLine(recipe, args, { ...inPane, ...environment })}\n`);
    await this.current.until(/^\$$/m);
    await terminal.run(`sh ${script}`);
    return this.current;
  }

  /** What the run has changed in the agent's settings stays. */
  keepSettings() {
    this.savedFiles.clear();
  }

  /** The width of the run's terminal. */
  get columns() {
    const device = `/proc/${this.current!.terminal.shellPid}/fd/0`;
    return Number(execFileSync('stty', ['-F', device, 'size'], { encoding: 'utf8' }).split(' ')[1]);
  }

  async stop() {
    const { current, tmux } = this;
    this.current = this.tmux = undefined;
    await current?.kill();
    tmux?.stop();
    await current?.terminal.close();
    current?.model.forgetScript();
    for (const [file, content] of this.savedFiles) {
      if (content) writeFileSync(file, content);
      else rmSync(file, { force: true });
    }
    this.savedFiles.clear();
  }

  /** Gives the variables by which a program knows that it is in the pane. */
  private async openPane(agent: RealAgent) {
    const tmux = (this.tmux = new Tmux(await obtainProgram('tmux')));
    const pane = tmux.addPane('new-session', '-c', path.join(this.agents.window.folder, this.recipe.id));
    await agent.terminal.run(tmux.commandLine('attach'));
    await agent.until(/^\[0\] /m);
    const TMUX = tmux.show(pane, '#{socket_path},#{pid},0');
    return { TMUX, TMUX_PANE: pane.id, TERM: 'tmux-256color', TERM_PROGRAM: 'tmux', COLORTERM: '' };
  }
}

function addSettings(file: string, added: object) {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (file.endsWith('.toml')) writeFileSync(file, toml.stringify({ ...toml.parse(text), ...added }));
  else writeFileSync(file, JSON.stringify(text ? { ...parseJson(text), ...added } : added));
}
