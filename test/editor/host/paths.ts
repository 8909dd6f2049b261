import { readFileSync } from 'node:fs';
import path from 'node:path';

/** Written beside the suite's bundle by `buildHostSuite`. */
export const paths: Record<'results' | 'agent' | 'node' | 'mocha', string> = JSON.parse(
  readFileSync(path.join(__dirname, 'paths.json'), 'utf8'),
);
