import type { Habits } from './habits';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { gemini } from './gemini';
import { opencode } from './opencode';
import { opencode2 } from './opencode-2';
import { pi } from './pi';
import { qwen } from './qwen';

export * from './habits';

export const HABITS: Record<string, Habits> = {
  claude,
  codex,
  gemini,
  opencode,
  'opencode-2': opencode2,
  copilot,
  pi,
  qwen,
};
