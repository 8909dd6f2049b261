import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { builtInAgents } from '../../bridge/common/agents/catalog';
import { END_OF_EVENT, Spool } from '../../bridge/common/store/spool';
import { createAsk } from '../../extension/asks/ask';
import { createCore, type Core } from '../../extension/window/core';
import { makeTemporaryFolder } from '../../scripts/temporary-folder';
import { Pty } from './agents/pty';
import { waitFor } from './wait';

/** A window's real logic in this process, with a terminal that records what is typed into it. */
export class StandInWindow {
  readonly writes: string[] = [];
  readonly core: Core;
  attached = true;
  focusCount = 0;
  /** What the agent draws after a paste. */
  echo = '';
  /** False once the terminal has been closed. */
  hasTerminal = true;
  /** Runs within a write, before the window can do anything else. */
  afterWrite?: () => void;
  private readonly output = new PassThrough({ encoding: 'utf8' });

  constructor(folder: string, shellPid: number, windowPid: number) {
    const terminal = {
      shellPid,
      name: 'agent',
      since: Date.now(),
      isActive: false,
      focus: () => void this.focusCount++,
      write: (text: string) => {
        this.writes.push(text);
        if (text !== '\r') this.print(this.echo);
        this.afterWrite?.();
      },
    };
    const ignore = () => undefined;
    this.core = createCore({
      windowPid,
      locations: { folders: [path.join(folder, 'run')] },
      dataFolder: folder,
      workspaceStorage: path.join(folder, 'workspace'),
      log: { info: ignore, warn: ignore, error: ignore },
      catalog: () => builtInAgents,
      terminals: () => (this.hasTerminal ? [terminal] : []),
      workspaceFolders: () => [folder],
      enterAllowed: () => true,
      isAttached: () => Promise.resolve(this.attached),
      raiseWindow: ignore,
    });
    void this.core.board.followCommand(shellPid, this.output);
  }

  get session() {
    return this.core.sessions.all()[0];
  }

  get monitor() {
    return this.core.board.monitorOf(this.session);
  }

  /** Replaces the agent's screen, and waits until the window has seen it. */
  async show(...lines: string[]) {
    this.output.write(`\x1b[?2004h\x1b[2J\x1b[H${lines.join('\r\n')}`);
    await waitFor(
      'the screen',
      () => this.monitor.screen?.view().lines.join('\n').trim() === lines.join('\n'),
    );
  }

  print(text: string) {
    this.output.write(text);
  }

  ask(question: string, { origin = 'editor' as 'editor' | 'socket', whenDone = false } = {}) {
    return this.core.asks.send(createAsk({ excerpts: [] }, question, origin), this.session, { whenDone });
  }

  close() {
    this.output.end();
    this.core.dispose();
  }
}

/** A process that passes for an agent on a real raw terminal. The test speaks for it, through the spool. */
export class StandInAgent {
  readonly folder = makeTemporaryFolder('socratic-stand-in-');
  private readonly windows: StandInWindow[] = [];
  private readonly pty: Pty;
  private hookCount = 0;

  constructor(private readonly id = 'claude') {
    const command = `stty raw; exec -a ${id} cat`;
    this.pty = new Pty(`env HOME=${this.folder} bash -c '${command}'`, this.folder);
  }

  /** Two windows need two live PIDs. */
  async openWindow(windowPid = process.pid) {
    const { pid } = await waitFor('the stand-in', () =>
      this.pty.processes().find(({ commandLine }) => commandLine[0] === this.id),
    );
    const window = new StandInWindow(this.folder, pid, windowPid);
    this.windows.push(window);
    await window.core.sessions.refresh();
    return window;
  }

  hook(event: string, payload: object = {}) {
    const { pid, startTime } = this.windows.at(-1)!.session.process.root;
    const { folder } = new Spool(this.folder);
    mkdirSync(folder, { recursive: true });
    const draft = path.join(this.folder, 'draft');
    writeFileSync(draft, `${this.id} ${event} ${startTime}\n${JSON.stringify(payload)}\n${END_OF_EVENT}\n`);
    renameSync(draft, path.join(folder, `${pid}.${++this.hookCount}`));
  }

  exit() {
    return this.pty.close();
  }

  async dispose() {
    for (const window of this.windows) window.close();
    await this.exit();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
