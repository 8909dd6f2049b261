import assert from 'node:assert/strict';
import { alertCommands } from '../../../bridge/common/platform/desktop-alert';

describe('system notifications', () => {
  const text = '-e "$(touch x)"; do shell script';

  for (const platform of ['linux', 'darwin'] as const) {
    it(`pass their text as one argument after the options on ${platform}`, () => {
      const [command] = alertCommands('notification', text, platform);
      assert.deepEqual(command.slice(-2), ['--', text]);
      assert.ok(!command.slice(0, -1).join(' ').includes('touch'));
    });
  }

  it('keep their text out of the PowerShell script', () => {
    assert.ok(!alertCommands('notification', text, 'win32').join(' ').includes('touch'));
  });
});
