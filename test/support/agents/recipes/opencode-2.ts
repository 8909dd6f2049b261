import { join } from 'node:path';
import { OPENCODE_2_PROGRAMS, PINNED_OPENCODE_2 } from '../../../../scripts/agent-cache';
import { opencode } from './opencode';
import type { Recipe } from './recipe';

/** It shares a home with opencode 1, as far as Connect's files go, and has a model and a database of its own. */
export const OWN_SETTINGS = '.config/opencode-2.json';

const portOf = (url: string) => Number(url.split(':')[2]);
const version = PINNED_OPENCODE_2['@opencode/cli'];

export const opencode2: Recipe = {
  ...opencode,
  id: 'opencode-2',
  agentId: 'opencode',
  program: join(OPENCODE_2_PROGRAMS, 'opencode'),
  version,
  serverFile: '.local/state/opencode/service.json',
  leftovers: '.local/state/opencode',
  logFile: '.local/share/opencode/log/opencode.log',
  files: (stage) => ({
    [OWN_SETTINGS]: opencode.files(stage)['.config/opencode/opencode.json'],
    // Without this file, it would take over opencode 1's keys.
    '.config/opencode/cli.json': {},
    // After an upgrade it may open with its release notes.
    '.local/state/opencode/latest/tui/highlights.json': { seen: version },
    // Its server's usual port may be taken, as by the developer's own. The model's is free at another address.
    '.config/opencode/service.json': { hostname: '127.0.0.2', port: portOf(stage.modelUrl) },
  }),
  environment: ({ home, modelUrl }) => ({
    OPENCODE_CONFIG: join(home, OWN_SETTINGS),
    // A new server goes on with the turns that an earlier test has left broken off.
    OPENCODE_DB: `opencode-${portOf(modelUrl)}.db`,
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    npm_config_offline: 'true',
  }),
  ready: /┃ +(Build|Plan) · mock/,
};
