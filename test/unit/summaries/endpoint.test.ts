import assert from 'node:assert/strict';
import {
  bindKey,
  completionsUrl,
  EndpointWriter,
  Refusal,
  travelsInClear,
} from '../../../extension/features/summaries/writers';
import { httpStatus, MockEndpoint, type Answer } from '../../support/mock-endpoint';

const KEY = 'made-up-key';

describe('an OpenAI-compatible endpoint', () => {
  let endpoint: MockEndpoint;
  beforeEach(async () => void (endpoint = await MockEndpoint.start()));
  afterEach(() => endpoint.close());

  function write(url = endpoint.url, stored = bindKey(KEY, completionsUrl(endpoint.url)), model = 'small') {
    const writer = new EndpointWriter(url, model, async () => stored);
    return writer.write([{ role: 'user', text: 'The task' }], new AbortController().signal);
  }
  const failure = (reply: Promise<string>) => reply.then(assert.fail, (error) => error);

  it('gets the key only at the URL that it was given for', async () => {
    const other = await MockEndpoint.start();
    try {
      for (const ending of ['', '/', '/chat/completions', '/other'])
        assert.equal(await write(endpoint.url + ending), endpoint.answer);
      await write(other.url);
      await write(endpoint.url, 'damaged');
      const keys = [...endpoint.requests, ...other.requests].map(({ authorization }) => authorization);
      assert.deepEqual(keys, [...Array(3).fill(`Bearer ${KEY}`), ...Array(3).fill(undefined)]);
    } finally {
      await other.close();
    }
  });

  const failures: [Answer, RegExp, boolean][] = [
    [httpStatus(401, {}, KEY), /refused the key \(HTTP 401\)\.$/, true],
    [httpStatus(404), /does not know the model/, true],
    [httpStatus(307, { location: '/elsewhere' }), /redirect, which is not followed/, true],
    [httpStatus(400), /refused the request/, false],
    [httpStatus(503), /failed \(HTTP 503\)/, false],
    [httpStatus(200, {}, '<html>'), /did not answer with a chat completion/, false],
    [httpStatus(200, {}, ' '.repeat(2 << 20)), /more than 1 MiB/, false],
    [(response) => void response.destroy(), /cannot be reached \(\w+\)/, false],
  ];
  for (const [answer, message, pausesAll] of failures) {
    it(`is reported as ${message}`, async () => {
      endpoint.answer = answer;
      const error = await failure(write());
      assert.match(error.message, message);
      assert.deepEqual([error instanceof Refusal, endpoint.requests.length], [pausesAll, 1]);
    });
  }

  it('can say how long to wait, in seconds or as a date', async () => {
    const minutesAfter = async (header: string) => {
      endpoint.answer = httpStatus(429, { 'retry-after': header });
      return Math.round((await failure(write())).retryAfterMs / 600_000) * 10;
    };
    assert.equal(await minutesAfter('600'), 10);
    assert.equal(await minutesAfter(new Date(Date.now() + 1_200_000).toUTCString()), 20);
    assert.equal(await minutesAfter('soon'), 0);
  });

  it('is not called with settings or a key that cannot work', async () => {
    await assert.rejects(write('no URL'), /must be a URL/);
    await assert.rejects(write(endpoint.url.replace('http', 'ftp')), /must be a URL/);
    await assert.rejects(write(endpoint.url.replace('//', '//me:secret@')), /no user name or password/);
    await assert.rejects(write(endpoint.url, '', ''), /No model is named/);
    const error = await failure(write(endpoint.url, bindKey(`${KEY}\nx`, completionsUrl(endpoint.url))));
    assert.ok(!error.message.includes(KEY));
    assert.deepEqual(endpoint.requests, []);
  });

  it('is known to be unencrypted only off this machine', () => {
    const urls = ['http://localhost:1', 'http://127.0.0.1', 'https://a.invalid', 'http://localhost.invalid'];
    assert.deepEqual(
      urls.map((url) => travelsInClear(new URL(url))),
      [false, false, false, true],
    );
  });
});
