import type { Habits } from './habits';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { gemini } from './gemini';
import { opencode } from './opencode';
import { pi } from './pi';

export * from './habits';

export const HABITS: Record<string, Habits> = { claude, codex, gemini, opencode, copilot, pi };
