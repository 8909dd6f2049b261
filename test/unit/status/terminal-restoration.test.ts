import assert from 'node:assert/strict';
import { TerminalRestoration } from '../../../extension/sessions/attention';

describe('the return of terminals after a reload', () => {
  it('lasts 5 s from the first active terminal, however late that comes', () => {
    const restoration = new TerminalRestoration();
    assert.equal(restoration.isOver(60_000), false);
    restoration.noteActiveTerminal(60_000);
    restoration.noteActiveTerminal(64_000);
    assert.equal(restoration.isOver(64_999), false);
    assert.equal(restoration.isOver(65_000), true);
  });
});
