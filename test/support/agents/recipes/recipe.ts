export interface Stage {
  /** A temporary home. All agents can share one. */
  home: string;
  /** The real paths of the folders that the agent is to trust. */
  folders: string[];
  modelUrl: string;
}

/** How to run one real agent offline, and how to work its screen. */
export interface Recipe {
  id: string;
  /** The agent's id, where that has several recipes and `id` is not it. */
  agentId?: string;
  /** The program in the test cache, where that is not the one named `id` among the pinned agents. */
  program?: string;
  /** That program's version. */
  version?: string;
  /** The folder of the Node that it needs, where the tests' own may be too old. */
  nodeFolder?: string;
  /** Files under the home. An object is written as JSON. */
  files(stage: Stage): Record<string, string | object>;
  environment(stage: Stage): Record<string, string>;
  /** On the screen once the input box takes text. */
  ready: RegExp;
  /** On the screen while a permission dialog is open. */
  dialog: RegExp;
  asksForMcpTools: boolean;
  /** What the sign-in probe makes of this set-up. */
  signedIn: 'yes' | 'unknown';
  /** The dialog about new hooks, where the agent has one. */
  hookTrust?: { dialog: RegExp; accept: string[] };
  /** The lock files that a kill leaves under the home. The name's group is the PID. */
  locks?: { folder: string; name: RegExp };
  /** The JSON file under the home that has the `pid` of its background server, which outlives a terminal. */
  serverFile?: string;
  /** A folder under the home, with what an earlier run knew of a server and of conversations that have gone. */
  leftovers?: string;
  /** Under the home. Its end is shown when the agent does not start, where the screen gives no cause. */
  logFile?: string;
  /** Each key is a write of its own, KEY_GAP_MS after the last. */
  keys: { approve: string[]; deny: string[]; interrupt: string[] };
}

export const agentIdOf = ({ id, agentId }: Recipe) => agentId ?? id;

export const KEY_GAP_MS = 200;
export const MADE_UP_KEY = 'made-up-key-for-the-mock-model';
export const [ENTER, ESCAPE, DOWN] = ['\r', '\x1b', '\x1b[B'];
export const usualKeys = { approve: [ENTER], deny: [ESCAPE], interrupt: [ESCAPE] };
export const each = (folders: string[], value: unknown) =>
  Object.fromEntries(folders.map((path) => [path, value]));
