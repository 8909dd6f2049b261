import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { install } from '@sinonjs/fake-timers';
import { CodeCache } from '../../bridge/common/base/code-cache';
import { makeTemporaryFolder } from '../../scripts/temporary-folder';

describe('the cache of compiled code', () => {
  let folder: string;
  const at = (name: string) => path.join(folder, name);
  const writeBundle = (answer: number) =>
    writeFileSync(at('bundle.js'), `exports.answer = ${answer}; // ${'large '.repeat(5000)}`);

  /** A run saves its code exactly when it found none that it could use. */
  function run(cacheFolder = 'compiled') {
    const clock = install({ toFake: ['setTimeout'] });
    try {
      const exports = new CodeCache(at(cacheFolder)).load(at('bundle.js'));
      const usedCache = clock.countTimers() === 0;
      clock.runAll();
      return { exports, usedCache };
    } finally {
      clock.uninstall();
    }
  }

  beforeEach(() => {
    folder = makeTemporaryFolder('code-cache-');
    writeBundle(1);
    assert.deepEqual(run(), { exports: { answer: 1 }, usedCache: false });
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  it('is used by the next run', () => {
    assert.deepEqual(run(), { exports: { answer: 1 }, usedCache: true });
  });

  it('is passed over after an update, even one of the same length', () => {
    writeBundle(2);
    assert.deepEqual(run(), { exports: { answer: 2 }, usedCache: false });
  });

  it('is passed over when it is damaged, cut or empty', () => {
    const whole = readFileSync(at('compiled/bundle.bin'));
    const { length } = readFileSync(at('bundle.js'));
    const damaged = Buffer.from(whole).fill(7, length + 40, length + 80);
    for (const content of [damaged, whole.subarray(0, -2), whole.subarray(0, length), '']) {
      writeFileSync(at('compiled/bundle.bin'), content);
      assert.deepEqual(run(), { exports: { answer: 1 }, usedCache: false });
    }
  });

  it('is done without where it cannot be written', () => {
    assert.deepEqual(run('bundle.js/compiled'), { exports: { answer: 1 }, usedCache: false });
  });

  it('runs each part once, and leaves other modules to Node', () => {
    writeFileSync(at('part.js'), `module.exports = [require('./bundle.js'), require('node:path')];`);
    const cache = new CodeCache(at('compiled'));
    const [bundle, builtIn] = cache.load(at('part.js')) as unknown[];
    assert.equal(bundle, cache.load(at('bundle.js')));
    assert.equal(builtIn, path);
  });
});
