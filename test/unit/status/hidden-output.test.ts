import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { StandInAgent, type StandInWindow } from '../../support/stand-in-session';
import { waitFor } from '../../support/wait';

(process.platform === 'linux' ? describe : describe.skip)('output that the editor holds back', () => {
  let agent: StandInAgent;
  let window: StandInWindow;
  let spinner: NodeJS.Timeout;
  const becomes = (state: string) => waitFor(state, () => window.monitor.status.state === state);

  /** Writes to the agent's terminal, and shows the window none of it. */
  function spin() {
    const { device } = window.session.process.root.terminal!;
    spinner = setInterval(() => writeFileSync(device, '.'), 20);
  }

  beforeEach(async () => {
    agent = new StandInAgent('codex');
    window = await agent.openWindow();
    await window.show('Working');
  });
  afterEach(() => {
    clearInterval(spinner);
    return agent.dispose();
  });

  it('counts as a screen that changes, until the writes stop', async function () {
    this.timeout(60_000);
    await becomes('quiet');
    spin();
    await becomes('working');
    clearInterval(spinner);
    await becomes('quiet');
  });

  it('brings no spinner from before a dialog back', async () => {
    agent.hook('PermissionRequest', { tool_name: 'Bash' });
    await becomes('waiting');
    const states = new Set<string>();
    window.core.board.onChange(() => states.add(window.monitor.status.state));
    window.print('\x1b]0;⠧ shop\x07\x1b]0;[ ! ] Action Required | shop\x07');
    await waitFor('the title', () => window.monitor.status.evidence.title?.state === 'waiting');
    assert.deepEqual([...states], ['waiting']);
  });

  it('ends a turn that only the title ends, though all of it comes at once', async () => {
    window.print('\x1b]0;topic | shop\x07');
    await becomes('idle');
    agent.hook('UserPromptSubmit', { prompt: 'Doomed' });
    await becomes('working');
    window.print('\x1b]0;⠧ topic | shop\x07\x1b]0;topic | shop\x07');
    await becomes('idle');
  });

  it('ends a dialog that the title told of, unless the title still says so when the output comes', async () => {
    window.print('\x1b]0;[ ! ] Action Required | shop\x07');
    await becomes('waiting');
    spin();
    await becomes('working');
    clearInterval(spinner);
    window.print('The same dialog');
    await becomes('waiting');
  });
});
