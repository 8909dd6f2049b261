import { join } from 'node:path';
import { unlessFailing } from '../../base/errors';
import { listFolder } from '../../base/files';
import type { UserPlace } from '../connection';
import { headOf, type Resumption } from '../resumption';
import type { TranscriptReader } from '../transcript';

/** A file of this size holds more than the context that every chat starts with. */
const HEAD_BYTES = 256 << 10;

export const resumptionIn = (
  configFolder: (place: UserPlace) => string,
  readTranscript: TranscriptReader,
): Resumption => ({
  args: (id) => ['--resume', id],
  // A bare `--resume` would take the latest conversation, which may be another session's.
  pickerArgs: ['--prompt-interactive=/resume'],
  idArguments: ['--resume', '-r', '--session-id'],
  kept: {
    flags: ['-y', '--yolo', '-s', '--sandbox', '--screen-reader'],
    valued: ['-m', '--model', '--approval-mode', '--include-directories', '--policy', '--admin-policy'],
  },
  // A chat has its file from the start, and cannot be resumed until something has been said in it.
  async exists({ id, transcript }, place) {
    const projects = join(configFolder(place), 'tmp');
    const chats = listFolder(projects).flatMap((project) => {
      const folder = join(projects, project, 'chats');
      const names = unlessFailing(() => listFolder(folder)) ?? [];
      return names.filter((name) => name.includes(`-${id.slice(0, 8)}.`)).map((name) => join(folder, name));
    });
    for (const file of transcript === undefined ? chats : [transcript, ...chats]) {
      const head = await headOf(file, HEAD_BYTES);
      if (Buffer.byteLength(head) >= HEAD_BYTES || readTranscript(head).length > 0) return 'yes';
    }
    return 'no';
  },
});
