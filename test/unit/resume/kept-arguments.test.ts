import assert from 'node:assert/strict';
import { keptArguments } from '../../../bridge/common/agents/kept-arguments';
import { agentWithId } from '../../support/agents/temporary-home';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const kept = (line: string) => {
  const words = line.split(' ');
  return keptArguments(agentWithId(words[0]), words, '/home/me/.data');
};

describe('what is kept of a command line', () => {
  const cases: Record<string, [options: string, dropped?: string, resumed?: string]> = {
    claude: [''],
    'claude --model opus --dangerously-skip-permissions fix': ['--model=opus --dangerously-skip-permissions'],
    'claude --resume abc --add-dir=../api': ['--add-dir=../api', '', 'abc'],
    'claude --settings {"env":{"KEY":"hunter2"}} --verbose': ['--verbose', '--settings'],
    'claude --settings=/home/me/.data/launch/claude-1/config.json': [''],
    'claude -- explain --model hunter2': [''],
    [`claude --model ${TOKEN}`]: ['', '--model'],
    'codex -s read-only -c api_key=hunter2 resume abc': ['-s read-only', '-c', 'abc'],
    'codex --no-daemon -c mcp_servers.socratic-shell.command="x" --search': ['--search'],
    'codex -chunter2': ['', '-c'],
    'codex -Capi -sread-only': ['-C api -s read-only'],
    'claude --add-dir a ../socratic-shell --disallowedTools Bash': [
      '--add-dir=a --add-dir=../socratic-shell --disallowedTools=Bash',
    ],
    'claude --continue hello -n auth --brief': ['', '--brief'],
    'claude --dangerously-skip-permissions --settings fence.json': [
      '',
      '--dangerously-skip-permissions --settings',
    ],
    'codex -s danger-full-access -m big -c x=1': ['-m big', '-s -c'],
    'gemini --yolo --sandbox=true': ['--yolo --sandbox=true'],
    'copilot --yolo --deny-tool shell(rm) --allow-tool=socratic-shell(show_code)': [
      '--yolo --deny-tool=shell(rm)',
    ],
    'pi -nt -xt bash': ['-nt -xt bash'],
    'gemini --prompt-interactive=explain --yolo': [''],
    'copilot --resume=abc --plan': ['--plan', '', 'abc'],
  };
  for (const [line, [options, dropped = '', resumed]] of Object.entries(cases)) {
    it(line, () => {
      const found = kept(line);
      assert.deepEqual(
        [found.options.join(' '), found.dropped.join(' '), found.resumed],
        [options, dropped, resumed],
      );
    });
  }

  it('gives no permission back when the sandbox around the run is lost', () => {
    const { options, dropped } = keptArguments(
      agentWithId('gemini'),
      ['gemini', '--yolo', '-m', 'pro'],
      '/data',
      ['bwrap'],
    );
    assert.deepEqual(
      [options, dropped],
      [
        ['-m', 'pro'],
        ['bwrap', '--yolo'],
      ],
    );
  });

  it('does not take the options of an interpreter for the user’s', () => {
    const line = ['node', '--max-old-space-size=4096', '/usr/bin/gemini', '-m', 'pro'];
    assert.deepEqual(keptArguments(agentWithId('gemini'), line, '/data'), {
      options: ['-m', 'pro'],
      dropped: [],
      resumed: undefined,
      isResumed: false,
    });
  });
});
