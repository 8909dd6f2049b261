/**
 * Agents that are known only from their documentation. With no `paste`, `screen`, `promptArgs` or `probe`, each gets
 * an ask as one line with no Enter, and is never run unasked.
 */
import type { AgentDefinition } from './definition';

const UNTESTED = { isUntested: true, mcpClientNames: [] } as const;

const cursor: AgentDefinition = {
  ...UNTESTED,
  id: 'cursor',
  name: 'Cursor CLI',
  // It is also installed as `agent`, a name that other programs have too.
  command: 'cursor-agent',
  // Its launcher runs Node under the name that it was called by.
  otherPrograms: [
    { names: ['agent', 'cursor-agent', 'node'], script: /\/cursor-agent\/versions\/[^/]+\/index\.js$/ },
  ],
  headless: {
    flags: ['-p', '--print', '-v', '--list-models'],
    subcommands: [
      ...['about', 'acp', 'create-chat', 'generate-rule', 'help', 'install-shell-integration', 'login'],
      ...['logout', 'mcp', 'models', 'plugin', 'rule', 'status', 'uninstall-shell-integration', 'update'],
      ...['upgrade', 'whoami', 'worker', 'worker-server'],
    ],
    valued: ['--mode', '--model', '--resume', '--workspace', '-w', '--worktree', '--worktree-base'],
  },
  folderOptions: ['--workspace'],
};

const antigravity: AgentDefinition = {
  ...UNTESTED,
  id: 'antigravity',
  name: 'Antigravity CLI',
  command: 'agy',
  headless: {
    flags: ['-p', '--print', '--prompt'],
    subcommands: [
      ...[
        'agent',
        'agents',
        'changelog',
        'help',
        'install',
        'mcp',
        'mic-serve',
        'models',
        'plugin',
        'plugins',
      ],
      ...['remote-control', 'update'],
    ],
    valued: ['--add-dir', '--conversation', '--model', '--project', '--prompt-interactive'],
  },
};

const kiro: AgentDefinition = {
  ...UNTESTED,
  id: 'kiro',
  name: 'Kiro CLI',
  command: 'kiro-cli',
  // Its engine and its interface. `kiro-cli-term` is no agent: it wraps a shell.
  otherPrograms: [{ names: ['kiro-cli-chat'] }, { names: ['bun'], script: /\/kiro-cli\/tui\.js$/ }],
  headless: {
    flags: ['--no-interactive', '-V', '--help-all', '--list-models', '--list-sessions', '--delete-session'],
    subcommands: [
      // Its shell integration runs these around the user's commands.
      ...['_', 'hook', 'init', 'internal'],
      ...['acp', 'agent', 'completion', 'crew', 'diagnostic', 'doctor', 'help', 'inline', 'integrations'],
      ...['issue', 'login', 'logout', 'mcp', 'profile', 'settings', 'theme', 'translate', 'update', 'user'],
      ...['version', 'whoami'],
    ],
    valued: ['--agent', '--resume-id'],
  },
};

const aider: AgentDefinition = {
  ...UNTESTED,
  id: 'aider',
  name: 'Aider',
  command: 'aider',
  headless: {
    flags: [
      ...['-m', '--message', '--msg', '-f', '--message-file', '--gui', '--browser', '--apply', '--commit'],
      ...['--exit', '--lint', '--test', '--list-models', '--models', '--show-prompts', '--show-repo-map'],
      ...['--just-check-update', '--install-main-branch', '--update', '--upgrade'],
    ],
    subcommands: [],
  },
};

export const untestedAgents = [cursor, antigravity, kiro, aider];
