import assert from 'node:assert/strict';
import { troubleFrom } from '../../../bridge/common/agents/trouble';

describe('the words of an API error', () => {
  const limits = [
    '429 The mock model refuses.',
    'exceeded retry limit, last status: 429 Too Many Requests',
    '{"error":{"code":429,"message":"No."}}',
    "You've hit your weekly limit · resets 3pm",
    'You exceeded your current quota.',
    'RESOURCE_EXHAUSTED',
    '{"type":"rate_li mit_error"}',
    'Credit balance is too low',
  ];
  const others = [
    '500 Internal Server Error, url: http://127.0.0.1:429/v1',
    '401 Unauthorized, request id: req_429a',
    'The prompt is too long: 201,429 tokens',
    'exceeded retry limit, last status: 503',
    'You have reached your context limit',
    '529 Overloaded',
  ];
  for (const words of [...limits, ...others]) {
    const kind = limits.includes(words) ? 'rateLimit' : 'error';
    it(`${kind}: ${words}`, () => assert.equal(troubleFrom(words, false).kind, kind));
  }

  it('count a code that comes apart from them, and may be missing', () => {
    assert.deepEqual(troubleFrom('No.', true, 429), { kind: 'rateLimit', isRetrying: true, message: 'No.' });
    assert.deepEqual(troubleFrom(undefined, false, 'rate_limit'), { kind: 'rateLimit', isRetrying: false });
  });

  it('become one line, with the sentence of a JSON body in its place', () => {
    const body = JSON.stringify({ error: { message: JSON.stringify({ message: 'Slow\ndown.' }) } });
    assert.equal(troubleFrom(`API Error:\n  ${body} Wait.`, false).message, 'API Error: Slow down. Wait.');
    assert.equal(troubleFrom('{"error": {"mess', false).message, '{"error": {"mess');
  });
});
