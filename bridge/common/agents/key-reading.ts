import { isInForeground, type ProcessInfo } from '../platform/processes';
import { isInRawMode } from '../platform/system';

/**
 * Whether the process has its terminal and takes single keys from it, as one with an input box does. It is true
 * where the system cannot tell.
 */
export async function mayTakeKeys(process: ProcessInfo): Promise<boolean> {
  if (!process.terminal) return true;
  // Behind a shell's prompt, the mode is the shell's.
  return isInForeground(process) && (await isInRawMode(process.terminal.device).catch(() => true));
}
