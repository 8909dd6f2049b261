import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { ToolCall } from '../../bridge/common/agents/definition';
import { Capture } from '../../bridge/common/turns/capture';
import { changeOf, type Turn, type Undone } from '../../bridge/common/turns/store';
import { newStamp } from '../../extension/asks/ask';
import { KeptTurns } from '../../extension/features/turns/kept-turns';
import { Recorder } from '../../extension/features/turns/recorder';
import { Undoer, type Documents } from '../../extension/features/turns/undo';
import { UserEdits } from '../../extension/features/turns/user-edits';

/** Steps are ordered by the millisecond, and real ones are processes apart. */
export function tick() {
  for (const now = Date.now(); Date.now() === now;);
}

/** Every file under a folder, with its mode and its bytes or its target. */
export function treeOf(folder: string, prefix = ''): Record<string, string> {
  const entries = readdirSync(folder).flatMap((name) => {
    const [file, status] = [path.join(folder, name), lstatSync(path.join(folder, name))];
    if (name === '.git') return [];
    if (status.isDirectory()) return Object.entries(treeOf(file, `${prefix}${name}/`));
    const mode = (status.mode & 0o777).toString(8);
    return [
      [
        prefix + name,
        status.isSymbolicLink() ? `-> ${readlinkSync(file)}` : `${mode} ${readFileSync(file, 'latin1')}`,
      ],
    ];
  });
  return Object.fromEntries(entries);
}

export const listed = ({ files }: Turn) =>
  files.map((file) => `${file.path} ${changeOf(file)}${file.unsure ? ' unsure' : ''}`);

/** The recording and undoing of turns in one folder, with no process, hook or editor. */
export class TurnBench {
  readonly kept: KeptTurns;
  readonly settings = {
    isOn: true,
    keepDays: 14,
    maxBytes: 500e6,
    secrets: { user: ['.env'], workspace: [] },
  };
  /** The editor's unsaved texts, by absolute path. */
  readonly unsaved = new Map<string, string>();
  readonly documents: Documents = {
    unsavedText: (file) => this.unsaved.get(file),
    decode: async (_, version) =>
      this.kept.store.blobs.read(version!.hash).toString().replaceAll('\r\n', '\n'),
    change: async (changes) => changes.every(({ file, to }) => this.unsaved.set(file, to)),
  };
  readonly undoer: Undoer;
  readonly user: UserEdits;

  constructor(
    readonly root: string,
    readonly dataFolder: string,
  ) {
    mkdirSync(root, { recursive: true });
    this.kept = new KeptTurns(dataFolder);
    this.undoer = new Undoer(this.kept, this.documents);
    this.user = new UserEdits(this.kept.store, () => this.settings);
  }

  path(name: string) {
    return path.join(this.root, name);
  }

  read(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }

  write(name: string, content: string | Buffer) {
    mkdirSync(path.dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  sh(command: string) {
    const who = { GIT_AUTHOR_NAME: 'Tester', GIT_COMMITTER_NAME: 'Tester', EMAIL: 'tester@example.invalid' };
    const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', ...who };
    return execFileSync('sh', ['-ec', command], { cwd: this.root, env, stdio: 'pipe' }).toString();
  }

  /** The user's save in the editor. */
  save(name: string, content: string) {
    tick();
    this.user.before(this.path(name));
    this.write(name, content);
    this.user.after(this.path(name));
    tick();
  }

  agent(session = '1-1') {
    return new BenchAgent(this, session);
  }

  async move({ id }: Turn, undone: Undone, ...names: string[]) {
    tick();
    const turn = this.kept.read(id);
    const paths = names.length > 0 ? names : turn.files.map((file) => file.path);
    const moved = await this.undoer.move(
      turn,
      paths.map((name) => ({ path: name, undone })),
    );
    tick();
    return 'conflicts' in moved ? moved.conflicts.map(({ file }) => path.relative(this.root, file)) : [];
  }

  /** Gives the files that conflict. */
  undo(turn: Turn, ...names: string[]) {
    return this.move(turn, 'all', ...names);
  }

  redo(turn: Turn, ...names: string[]) {
    return this.move(turn, [], ...names);
  }

  /** Runs a turn, and checks that undo and redo each give every byte and mode back. */
  async roundTrip(work: (agent: BenchAgent) => Promise<unknown>) {
    const before = treeOf(this.root);
    const turn = await this.agent().turn(work);
    const after = treeOf(this.root);
    assert.deepEqual(await this.undo(turn), []);
    assert.deepEqual(treeOf(this.root), before);
    assert.deepEqual(await this.redo(turn), []);
    assert.deepEqual(treeOf(this.root), after);
    return listed(turn);
  }
}

export class BenchAgent {
  private readonly capture: Capture;
  readonly recorder: Recorder;
  private id = '';

  constructor(
    private readonly bench: TurnBench,
    session: string,
  ) {
    const recording = { ...bench.settings, folder: bench.root };
    const author = { session, agent: 'claude', agentName: 'Claude Code', host: 'here', workspace: 'one' };
    this.capture = new Capture(bench.kept.store, session, recording);
    this.recorder = new Recorder(bench.kept, author, recording);
  }

  /** With `isLoose`, it stands for an agent that has no hooks. */
  async begin({ isLoose = false, prompt = 'Do it', startedAt = Date.now() + 1 } = {}) {
    tick();
    this.id = newStamp();
    const span = { id: this.id, startedAt, prompts: [prompt], isHooked: !isLoose };
    await this.recorder.run({ ...span, looseFrom: isLoose ? span.startedAt : undefined });
    tick();
  }

  async end() {
    tick();
    await this.recorder.end(this.id, Date.now());
    tick();
    return this.bench.kept.read(this.id);
  }

  async turn(work: (agent: BenchAgent) => Promise<unknown>) {
    await this.begin();
    await work(this);
    return this.end();
  }

  /** Runs the hook before a call, and gives the function that runs the one after it. */
  async open(call: ToolCall, deadlineMs = 20_000) {
    tick();
    await this.capture.beforeCall(call, this.bench.root, deadlineMs);
    tick();
    return async () => {
      tick();
      await this.capture.afterCall(call);
      tick();
    };
  }

  openEdit(name: string) {
    return this.open({ kind: 'edit', files: [name] });
  }

  openCommand(command: string, deadlineMs?: number) {
    return this.open({ kind: 'shell', command, inBackground: false }, deadlineMs);
  }

  async edit(name: string, content: string | Buffer) {
    const close = await this.openEdit(name);
    this.bench.write(name, content);
    await close();
  }

  async run(command: string) {
    const close = await this.openCommand(command);
    this.bench.sh(command);
    await close();
  }
}
