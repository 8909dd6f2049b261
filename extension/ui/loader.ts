// The file that the editor loads. Compiling the bundle anew would be half of an activation.
import path from 'node:path';
import type { ExtensionContext } from 'vscode';
import { CodeCache } from '../../bridge/common/base/code-cache';
import type * as Extension from '../extension';

export function activate(context: ExtensionContext): Promise<void> {
  const cache = new CodeCache(path.join(__dirname, 'compiled'));
  return (cache.load(path.join(__dirname, 'extension-main.js')) as typeof Extension).activate(context);
}
