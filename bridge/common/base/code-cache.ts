import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';
import { writePrivateFile } from './files';

/** A smaller file compiles in less time than its cache takes to read. */
const SMALLEST_CACHED_BYTES = 16 * 1024;
/** By then the functions that a start calls have been compiled too, which Node's own cache leaves out. */
const SAVE_AFTER_MS = 2000;

/**
 * A cache file is the source, then its code twice. V8 checks only the source's length and crashes on damaged
 * code, and comparing copies costs less than loading a hash function.
 */
function readCode(cacheFile: string, source: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(cacheFile);
    const middle = (source.length + stored.length) >> 1;
    const code = stored.subarray(source.length, middle);
    const fits = source.equals(stored.subarray(0, source.length)) && code.equals(stored.subarray(middle));
    return fits && code.length > 0 ? code : undefined;
  } catch {
    return undefined;
  }
}

function writeCode(cacheFile: string, source: Buffer, code: Buffer): void {
  try {
    writePrivateFile(cacheFile, Buffer.concat([source, code, code]));
  } catch {
    // Without a cache, the next start is only slower.
  }
}

/** Loads the parts of a bundle as `require` would, with the code that an earlier run compiled. */
export class CodeCache {
  private readonly modules = new Map<string, { exports: unknown }>();

  constructor(private readonly folder: string) {}

  load(file: string): unknown {
    const known = this.modules.get(file);
    if (known) return known.exports;
    const module = { exports: {} };
    const run = this.compile(file).runInThisContext() as (...scope: unknown[]) => void;
    const folder = path.dirname(file);
    const requireOutside = createRequire(file);
    const require = (name: string): unknown =>
      name.startsWith('./') ? this.load(path.join(folder, name)) : requireOutside(name);
    this.modules.set(file, module);
    run(module.exports, require, module, file, folder);
    return module.exports;
  }

  private compile(file: string): Script {
    const source = readFileSync(file);
    const cacheFile = path.join(this.folder, `${path.basename(file, '.js')}.bin`);
    const isWorthIt = source.length >= SMALLEST_CACHED_BYTES;
    const cachedData = isWorthIt ? readCode(cacheFile, source) : undefined;
    const wrapped = `(function (exports, require, module, __filename, __dirname) {${source.toString()}\n})`;
    const script = new Script(wrapped, { filename: file, cachedData });
    if (isWorthIt && script.cachedDataRejected !== false)
      setTimeout(() => writeCode(cacheFile, source, script.createCachedData()), SAVE_AFTER_MS).unref();
    return script;
  }
}
