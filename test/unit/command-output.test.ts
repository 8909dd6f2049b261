import assert from 'node:assert/strict';
import { EventEmitter, on } from 'node:events';
import { CommandOutput, openAtOnce } from '../../extension/seats/command-output';

describe("a command's output", () => {
  it('is whole when it comes in the same turn as the start, to a stream that listens in a microtask', async () => {
    const terminal = new EventEmitter();
    function read() {
      let events: AsyncIterable<string[]>;
      queueMicrotask(() => (events = on(terminal, 'data', { close: ['end'] })));
      return (async function* () {
        for await (const [chunk] of events!) yield chunk;
      })();
    }
    const output = new CommandOutput(openAtOnce(read));
    terminal.emit('data', 'gti: command not found');
    terminal.emit('end');
    await output.ended;
    assert.equal(output.tail(), 'gti: command not found');
  });

  it('leaves microtasks as they were, also when the stream cannot be opened', () => {
    const usual = queueMicrotask;
    assert.throws(() => openAtOnce(() => assert.fail('No stream.')), /No stream/);
    assert.equal(queueMicrotask, usual);
  });
});
