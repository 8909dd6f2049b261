/** Gathers what a session has done. None of it comes from asking the agent, which may be unable to answer. */
import { existsSync } from 'node:fs';
import path from 'node:path';
import { accountOf, underAccount } from '../../../bridge/common/agents/account';
import type { UserPlace } from '../../../bridge/common/agents/connection';
import type { TranscriptMessage } from '../../../bridge/common/agents/transcript';
import { OPENING_WORDS } from '../../../bridge/common/base/constants';
import { redactSecrets } from '../../../bridge/common/base/secrets';
import { ResumableStore } from '../../../bridge/common/store/resumable';
import type { Turn, TurnFile } from '../../../bridge/common/turns/store';
import { isSameVersion } from '../../../bridge/common/turns/versions';
import { wholeText } from '../../asks/compose';
import type { AskRecord } from '../../asks/history';
import type { Session } from '../../sessions/session';
import { textOnScreen } from '../../status/screen-text';
import { readTranscriptTail } from '../../status/transcript-tail';
import type { Changes } from '../review/changes';
import { nameIn } from '../turns/net-change';
import type { Work } from './hand-over';

/** Most are tool calls. */
const MESSAGES_WANTED = 200;

export interface WorkSources {
  readonly readChanges: (folder: string) => Promise<Changes | undefined>;
  /** Oldest first. */
  readonly readTurns: (session: Session) => Promise<readonly Turn[]>;
  readonly findTranscript: (session: Session) => Promise<string | undefined>;
}

const isThere = (file?: string): boolean => file !== undefined && path.isAbsolute(file) && existsSync(file);

/** The file that its hooks have named, else the one that its own files point to, else the one kept for a resume. */
export async function findTranscript(
  session: Session,
  user: UserPlace & { readonly dataFolder: string },
): Promise<string | undefined> {
  const { id, definition: agent, status, family, folder, workerPid } = session;
  if (isThere(status.transcript)) return status.transcript;
  if (!agent?.resumption) return undefined;
  const place = { ...underAccount(user, agent, await accountOf(agent, workerPid)), folder };
  const pids = family.map(({ pid }) => pid);
  const found =
    (await agent.resumption.find?.(pids, place)) ??
    new ResumableStore(user.dataFolder).read(id)?.conversation;
  return [found?.transcript, found && agent.resumption.transcriptOf?.(found.id, place)].find(isThere);
}

/** The changes of all the turns as one, named from `folder`, the latest first. What was undone does not count. */
export function netFilesOf(turns: readonly Pick<Turn, 'root' | 'files'>[], folder: string): TurnFile[] {
  const net = new Map<string, TurnFile>();
  for (const { root, files } of turns) {
    const nameOf = (file: string): string => nameIn(folder, path.resolve(root, file));
    for (const file of files.filter(({ undone }) => undone !== 'all').toReversed()) {
      const [name, oldName] = [nameOf(file.path), nameOf(file.renamedFrom ?? file.path)];
      const earlier = net.get(oldName);
      net.delete(oldName);
      const { before } = earlier ?? file;
      const origin = earlier?.renamedFrom ?? oldName;
      const unsure = file.unsure === true || earlier?.unsure;
      const renamedFrom = before && file.after && origin !== name ? origin : undefined;
      const changed = { path: file.after ? name : origin, renamedFrom, before, after: file.after, unsure };
      net.set(changed.path, changed);
    }
  }
  return [...net.values()]
    .filter(({ before, after, renamedFrom }) => renamedFrom !== undefined || !isSameVersion(before, after))
    .reverse();
}

/** With no hook and no transcript, prompts are known from our asks and from the agent's box. */
function promptsSeen(asks: readonly AskRecord[], turns: readonly Turn[]): string[] {
  const questions = asks.map(({ ask }) => redactSecrets(ask.question).trim());
  const typed = turns.flatMap(({ prompt, startedAt: at }) =>
    prompt === undefined || prompt.includes(OPENING_WORDS) || questions.includes(prompt.trim())
      ? []
      : { text: prompt, at },
  );
  const asked = asks.map(({ ask, at }) => ({ text: wholeText(ask), at })).reverse();
  return [...asked, ...typed].sort((one, other) => one.at - other.at).map(({ text }) => text);
}

/** `history` is newest first. A source that fails leaves the others. */
export async function gatherWork(
  old: Session,
  history: readonly AskRecord[],
  sources: WorkSources,
): Promise<Work> {
  const { status, monitor, folder } = old;
  const [transcript, turns] = await Promise.all([
    sources.findTranscript(old).catch(() => undefined),
    sources.readTurns(old).catch(() => []),
  ]);
  const read = monitor.signals?.readTranscript;
  const messages =
    transcript !== undefined && read
      ? await readTranscriptTail(transcript, read, MESSAGES_WANTED).catch(() => [])
      : [];
  const saidBy = (who: TranscriptMessage['role']): string[] =>
    messages.flatMap(({ role, text }) => (role === who ? text : []));
  const firstKnown = (...lists: (readonly string[])[]) => lists.find(({ length }) => length > 0) ?? [];

  const asks = history.filter(
    ({ session, outcome }) => session?.id === old.id && (outcome === 'submitted' || outcome === 'typed'),
  );
  const replies = firstKnown(
    saidBy('assistant'),
    turns.flatMap(({ reply }) => reply ?? []),
  );
  return {
    prompts: firstKnown(status.prompts, saidBy('user'), promptsSeen(asks, turns)),
    replies,
    screen: replies.length > 0 || monitor.screen.unwatched ? undefined : textOnScreen(monitor.screen.view()),
    summary: status.summary,
    trouble: status.verdict.trouble,
    ownFiles: turns.length > 0 ? netFilesOf(turns, folder) : undefined,
    changes: sources.readChanges(folder),
    transcript,
  };
}
