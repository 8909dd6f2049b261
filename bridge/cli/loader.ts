// The file that the launcher runs. Every agent's start waits for it, so it keeps its compiled code.
import path from 'node:path';
import { CodeCache } from '../common/base/code-cache';

new CodeCache(path.join(__dirname, 'compiled')).load(path.join(__dirname, 'bridge-main.js'));
