import type { Thread } from '../../base/thread';
import type { FileWork } from './file-work';
import { reasonOf, SetupError } from './files';

export interface Job {
  readonly name: keyof FileWork;
  readonly args: readonly unknown[];
}

/** An error loses its class between threads, so a SetupError travels as its fields. */
export type JobResult =
  | { readonly value: unknown }
  | { readonly fault: Pick<SetupError, 'file' | 'message' | 'line'> }
  | { readonly error: unknown };

export interface FileWorkplace {
  /** Reads, edits and writes agents' settings for a program that must not stall. Without it, the caller's does. */
  readonly thread?: Thread<Job, JobResult>;
}

/** The thread's program is read at each start, and an update or a removal of the extension can take it away. */
function threadFailed(error: unknown): never {
  const remedy = 'If Socratic Shell was updated or removed meanwhile, reload the window. Then try again.';
  throw new SetupError('', `The work on agents' settings has stopped (${reasonOf(error)}). ${remedy}`);
}

export async function workOnFiles<Name extends keyof FileWork>(
  { thread }: FileWorkplace,
  name: Name,
  ...args: Parameters<FileWork[Name]>
): Promise<Awaited<ReturnType<FileWork[Name]>>> {
  const job = { name, args };
  const result = await (thread
    ? thread.ask(job).catch(threadFailed)
    : (await import('./file-work')).runJob(job));
  if ('error' in result) throw result.error;
  if ('fault' in result) throw new SetupError(result.fault.file, result.fault.message, result.fault.line);
  return result.value as Awaited<ReturnType<FileWork[Name]>>;
}
