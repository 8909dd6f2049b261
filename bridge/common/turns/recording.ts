import { rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { StoredFormat } from '../store/formats';

/** A session's tool calls are recorded while its folder has this file. The launcher's hook looks for it. */
export const RECORDING_FILE_NAME = 'recording.json';

const recordingSchema = z.object({
  /** The agent whose hooks count. Some agents also run those in another agent's settings. */
  agent: z.optional(z.string()),
  /** For a payload that names no folder. */
  folder: z.string(),
  secrets: z.object({ user: z.array(z.string()), workspace: z.array(z.string()) }),
  /** The size of the whole store. */
  maxBytes: z.number(),
});
/** The window's settings, as a hook needs them. */
export type Recording = z.infer<typeof recordingSchema>;
const recordingFormat = new StoredFormat(1, recordingSchema);

export function readRecording(sessionFolder: string): Recording | undefined {
  return recordingFormat.read(path.join(sessionFolder, RECORDING_FILE_NAME));
}

export function writeRecording(sessionFolder: string, recording: Recording | undefined): void {
  const file = path.join(sessionFolder, RECORDING_FILE_NAME);
  if (recording) recordingFormat.write(file, recording);
  else rmSync(file, { force: true });
}
