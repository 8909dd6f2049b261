import { join } from 'node:path';
import { unlessFailing } from '../../base/errors';
import { listFolder, writtenAt } from '../../base/files';
import { textAt } from '../../base/values';
import type { UserPlace } from '../connection';
import { headOf, type Conversation, type Resumption } from '../resumption';
import { recordsIn, type TranscriptReader } from '../transcript';

/** A file of this size holds more than the context that every chat starts with. */
const HEAD_BYTES = 256 << 10;

const LISTS = [
  ...['--include-directories', '--policy', '--admin-policy', '--allowed-tools'],
  ...['--allowed-mcp-server-names', '-e', '--extensions'],
];

function chatsIn(configFolder: string): string[] {
  return listFolder(join(configFolder, 'tmp')).flatMap((project) => {
    const folder = join(configFolder, 'tmp', project, 'chats');
    return (unlessFailing(() => listFolder(folder)) ?? []).map((name) => join(folder, name));
  });
}

export const resumptionIn = (
  configFolder: (place: UserPlace) => string,
  readTranscript: TranscriptReader,
): Resumption => ({
  args: (id) => ['--resume', id],
  // No argument opens its list. A bare `--resume` takes the latest, and an opening `/resume` goes to the model.
  idArguments: ['--resume', '-r', '--session-id'],
  kept: {
    flags: ['-y', '--yolo', '-s', '--sandbox', '--screen-reader'],
    valued: ['-m', '--model', '--approval-mode', ...LISTS],
    variadic: LISTS,
    permissive: ['-y', '--yolo', 'yolo', '--allowed-tools'],
  },
  spentOptions: ['-w', '--worktree', '-i'],
  // A chat has its file from the start, and cannot be resumed until something has been said in it.
  async exists({ id, transcript }, place) {
    const chats = chatsIn(configFolder(place)).filter((file) => file.includes(`-${id.slice(0, 8)}.json`));
    for (const file of transcript === undefined ? chats : [transcript, ...chats]) {
      const head = await headOf(file, HEAD_BYTES);
      if (Buffer.byteLength(head) >= HEAD_BYTES || readTranscript(head).length > 0) return 'yes';
    }
    return 'no';
  },
  async writtenSince(since, place) {
    const conversations: Conversation[] = [];
    for (const transcript of chatsIn(configFolder(place)).filter((file) => writtenAt(file) >= since)) {
      const id = textAt(recordsIn(await headOf(transcript, HEAD_BYTES))[0], 'sessionId');
      if (id !== undefined) conversations.push({ id, transcript });
    }
    return conversations;
  },
});
