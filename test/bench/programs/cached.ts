// Runs one of the other programs as the bridge is run: with the code that an earlier run compiled.
import path from 'node:path';
import { CodeCache } from '../../../bridge/common/base/code-cache';

new CodeCache(path.join(__dirname, 'compiled')).load(process.argv[2]);
