import assert from 'node:assert/strict';
import { linux } from '../../../bridge/common/platform/linux';
import { macos } from '../../../bridge/common/platform/macos';
import { windows } from '../../../bridge/common/platform/windows';

describe('system notifications', () => {
  const text = '-e "$(touch x)"; do shell script';

  for (const [name, platform] of Object.entries({ linux, macos })) {
    it(`pass their text as one argument after the options on ${name}`, () => {
      const [command] = platform.alertCommands('notification', text);
      assert.deepEqual(command.slice(-2), ['--', text]);
      assert.ok(!command.slice(0, -1).join(' ').includes('touch'));
    });
  }

  it('keep their text out of the PowerShell script', () => {
    assert.ok(!windows.alertCommands('notification', text).join(' ').includes('touch'));
  });
});
