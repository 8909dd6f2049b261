import { runTool, type RunTool } from './run-tool';

/** Whether `stty -a` shows a terminal that hands each key to its program, not whole lines. */
export function parseRawMode(settings: string): boolean {
  return /(^|\s)-icanon(\s|$)/.test(settings);
}

export async function isInRawMode(
  device: string,
  run: RunTool = runTool,
  platform: NodeJS.Platform = process.platform,
): Promise<boolean> {
  return parseRawMode(await run('stty', [platform === 'linux' ? '-F' : '-f', device, '-a']));
}
