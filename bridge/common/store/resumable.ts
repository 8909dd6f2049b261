import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { codeOf, unlessMissing } from '../base/errors';
import type { Disposable } from '../base/events';
import { listFolder } from '../base/files';
import { isPidInUse, type ProcessTable } from '../platform/processes';
import { isRunning, SESSION_ID, sessionFolder } from './folders';
import { StoredFormat } from './formats';
import { isOtherNamespace, isThisMachine, machineFields, thisMachine } from './machine';
import { isOver, isServed } from './whereabouts';

const LIFETIME_MS = 30 * 24 * 60 * 60 * 1000;
const MAX_KEPT = 100;
/** Longer than any start. After a reboot, the PID in a claim may be a stranger's. */
const CLAIM_LIFETIME_MS = 2 * 60 * 1000;

/** It becomes an argument of the agent, so it cannot pass for an option. */
export const CONVERSATION_ID = /^[^-\p{Cc}]\P{Cc}{0,1023}$/u;

const resumableSchema = z.object({
  id: z.string().check(z.regex(SESSION_ID)),
  ...machineFields,
  workspace: z.string(),
  agent: z.string(),
  name: z.string(),
  /** The name was given to the session, as opposed to its terminal. */
  isRenamed: z.optional(z.boolean()),
  /** The first words of its task, after which it is called unless the user has named it. */
  task: z.optional(z.string()),
  /** Where the agent looks for the conversation, which is where its process was at the first prompt. */
  startFolder: z.string(),
  folder: z.string(),
  account: z.optional(z.record(z.string(), z.string())),
  program: z.optional(z.string()),
  options: z.array(z.string()),
  /** The names of the options, variables and wrapper that it had and will not get again. */
  droppedOptions: z.array(z.string()),
  conversation: z.optional(
    z.object({
      id: z.string().check(z.regex(CONVERSATION_ID)),
      transcript: z.optional(z.string()),
      /** Until something is said in it, the agent has nothing behind the id. */
      hasHistory: z.boolean(),
    }),
  ),
  /** Whether any of its conversations has had a turn. */
  hasWorked: z.boolean(),
  summary: z.optional(z.string()),
  /** The first process of its terminal or pane, in the form of a session's id. */
  shell: z.optional(z.string()),
  /** A multiplexer's pane goes on while no window looks. */
  isInPane: z.boolean(),
  /** `running` is all that is known of one that no window saw end. `closed` is never brought back unasked. */
  fate: z.enum(['running', 'killed', 'closed']),
  seenAt: z.number(),
});
/** What it takes to bring a session back. It is written while the session runs, since a reboot gives no notice. */
export type Resumable = z.infer<typeof resumableSchema>;
const resumableFormat = new StoredFormat(1, resumableSchema);

export const sharesConversation = (one: Resumable, other: Resumable): boolean =>
  one.agent === other.agent &&
  one.conversation !== undefined &&
  one.conversation.id === other.conversation?.id;

/** One folder for each session of all windows, running or ended. */
export class ResumableStore {
  readonly folder: string;

  constructor(private readonly dataFolder: string) {
    this.folder = path.join(dataFolder, 'resumable-v1');
  }

  /** Also holds the asks that were queued when the session ended. */
  folderOf(id: string): string {
    return path.join(this.folder, id);
  }

  read(id: string): Resumable | undefined {
    return SESSION_ID.test(id) ? resumableFormat.read(this.fileOf(id)) : undefined;
  }

  write(session: Resumable): void {
    resumableFormat.write(this.fileOf(session.id), session);
  }

  amend(id: string, change: Partial<Resumable>): void {
    const session = this.read(id);
    if (session) this.write({ ...session, ...change });
  }

  /** Keeps other windows from resuming the session until the result is disposed of. Undefined if one is at it. */
  claim(id: string): Disposable | undefined {
    const file = path.join(this.folderOf(id), 'claim');
    // A file of its own, since earlier releases read the whole claim as a PID.
    const machineFile = `${file}-machine`;
    const dispose = (): void => [machineFile, file].forEach((part) => rmSync(part, { force: true }));
    const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    const [holder, machine] = [file, machineFile].map((part) =>
      unlessMissing(() => readFileSync(part, 'utf8')),
    );
    const hasEnded = holder && !isOtherNamespace({ machine }) && !isPidInUse(Number(holder));
    if (age > CLAIM_LIFETIME_MS || hasEnded) dispose();
    try {
      mkdirSync(this.folderOf(id), { recursive: true, mode: 0o700 });
      writeFileSync(file, String(process.pid), { flag: 'wx' });
      writeFileSync(machineFile, thisMachine().machine ?? '');
      return { dispose };
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return undefined;
      throw error;
    }
  }

  remove(id: string): void {
    rmSync(this.folderOf(id), { recursive: true, force: true });
  }

  /** This machine's sessions, the one that was seen last first. */
  all(): Resumable[] {
    return listFolder(this.folder)
      .flatMap((id) => this.read(id) ?? [])
      .filter(isThisMachine)
      .sort((first, second) => second.seenAt - first.seenAt);
  }

  /** Those that can be resumed: the latest of each conversation that no session is in now. */
  async ended(table: ProcessTable): Promise<Resumable[]> {
    const [running, ended] = [[] as Resumable[], [] as Resumable[]];
    for (const session of this.all())
      ((await isOver(table, this.dataFolder, session, session.seenAt)) ? ended : running).push(session);
    return ended.filter(
      (session, index) =>
        ![...running, ...ended.slice(0, index)].some((other) => sharesConversation(other, session)),
    );
  }

  /** Also gives this machine's records its present name and id, so that either can change next. */
  async trim(table: ProcessTable, now = Date.now()): Promise<void> {
    const here = thisMachine();
    for (const { id, host, machine } of this.all())
      if ((host !== here.host || machine !== here.machine) && !isOtherNamespace({ machine }))
        this.amend(id, here);
    const surplus = this.all().slice(MAX_KEPT);
    for (const id of listFolder(this.folder)) {
      const seenAt = this.read(id)?.seenAt ?? statSync(this.folderOf(id), { throwIfNoEntry: false })?.mtimeMs;
      const isSpare = now - (seenAt ?? now) > LIFETIME_MS || surplus.some((session) => session.id === id);
      if (!isSpare || (await isRunning(table, id, seenAt))) continue;
      if (!(await isServed(sessionFolder(this.dataFolder, id)))) this.remove(id);
    }
  }

  private fileOf(id: string): string {
    return path.join(this.folderOf(id), 'session.json');
  }
}
