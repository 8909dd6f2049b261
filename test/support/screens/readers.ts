import { screen as claude } from '../../../bridge/common/agents/claude/screen';
import { screen as codex } from '../../../bridge/common/agents/codex/screen';
import { screen as copilot } from '../../../bridge/common/agents/copilot/screen';
import { screen as gemini } from '../../../bridge/common/agents/gemini/screen';
import { screen as opencode } from '../../../bridge/common/agents/opencode/screen';
import { screen as pi } from '../../../bridge/common/agents/pi/screen';
import { screen as qwen } from '../../../bridge/common/agents/qwen/screen';
import type { ScreenReader } from '../../../bridge/common/agents/screen';

export const READERS: Record<string, ScreenReader> = {
  claude,
  codex,
  gemini,
  opencode,
  'opencode-2': opencode,
  copilot,
  pi,
  qwen,
};
