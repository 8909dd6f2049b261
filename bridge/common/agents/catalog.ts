import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import type { AgentDefinition } from './definition';
import { gemini } from './gemini';
import { opencode } from './opencode';

export type Catalog = readonly AgentDefinition[];

export const builtInAgents: Catalog = [claude, codex, gemini, opencode, copilot];
