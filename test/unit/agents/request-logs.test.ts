import assert from 'node:assert/strict';
import { agentWithId } from '../../support/agents/temporary-home';

const TIME = '2026-01-02T03:04:05.000Z';
const read = (id: string, lines: string[]) =>
  agentWithId(id).signals!.requestLog!.read(`${lines.join('\n')}\n`);

describe('the requests in an agent’s log', () => {
  it('Qwen Code has those of its main turns in its transcript', () => {
    const record = (name: string, prompt_id: string, rest = {}) =>
      JSON.stringify({
        timestamp: TIME,
        systemPayload: { uiEvent: { 'event.name': `qwen-code.${name}`, prompt_id, ...rest } },
      });
    const refusal = { error_message: '429 Slow down.', error_type: 'RateLimitError' };
    const lines = [
      record('api_error', 'a-1########0', refusal),
      record('api_error', 'a-1#helper#0', refusal),
      record('api_response', 'a-1########0'),
    ];
    const [at, trouble] = [
      Date.parse(TIME),
      { kind: 'rateLimit', isRetrying: true, message: '429 Slow down.' },
    ];
    assert.deepEqual(read('qwen', lines), [{ at, trouble }, { at }]);
  });

  it('Copilot CLI logs each 429', () => {
    const line = (status: number) =>
      `${TIME} [WARNING] [rust:model_events::producer] Model provider request failed {"stage":"inference","http_status":${status},"retry_after_ms":4290}`;
    assert.deepEqual(read('copilot', [line(500), line(429)]), [
      { at: Date.parse(TIME), trouble: { kind: 'rateLimit', isRetrying: true } },
    ]);
  });
});
