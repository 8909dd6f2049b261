import { platform } from '../../../platform/system';
import { SERVER_NAME } from '../../connection';
import { CLAIMS, relayFolder } from './relay';

const addressSource = (): string =>
  platform.pipePrefix === undefined
    ? "[join(RELAY, terminal), '', '']"
    : "readFileSync(join(RELAY, terminal), 'utf8').split(' ')";

/** A line of the process list for a new opencode with an opening prompt. Its path can have spaces. */
export const STARTING_TERMINAL =
  /^ *(\d+) +00:\d\d (?:\/(?:(?! [-/]).)*\/)?\S*opencode\S* (?:.* )?"?--prompt[= ]/gm;

/** Source text of `setup(context)`: the server's end of the relay. It runs once for each folder that is in use. */
export const serverSetup = (launcher: string): string => `import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rm } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const RELAY = ${JSON.stringify(relayFolder(launcher))};
const SERVER = '${SERVER_NAME}';
/** The terminals that did not answer last time, as after Ctrl+Z. They are hardly waited for. */
const silent = new Set();

function isGone(pid) {
  try {
    return !process.kill(pid, 0);
  } catch {
    return true;
  }
}

/** Gives undefined if the terminal does not answer in time. */
function tell(terminal, message, patience) {
  return new Promise((resolve) => {
    let received = '';
    const [path, ownSecret, itsSecret] = ${addressSource()};
    const socket = connect({ path });
    const timer = setTimeout(() => socket.destroy(), patience);
    socket.setEncoding('utf8').on('data', (text) => (received += text)).on('error', () => socket.destroy());
    socket.on('close', () => {
      clearTimeout(timer);
      resolve(received.startsWith(itsSecret) ? received.slice(itsSecret.length) : '');
    });
    socket.write(ownSecret + JSON.stringify(message) + '\\n');
  }).then(JSON.parse).catch(() => undefined);
}

function liveTerminals() {
  const names = readdirSync(RELAY).filter((name) => /^\\d+$/.test(name));
  const gone = names.filter((name) => isGone(Number(name)));
  // One that answers is in another container, whose PIDs cannot be seen from here.
  for (const path of gone.map((name) => join(RELAY, name))) {
    const socket = connect({ path }, () => socket.destroy());
    socket.on('error', () => rm(path, { force: true }, () => undefined));
  }
  return names.filter((name) => !gone.includes(name));
}

/** The terminal that gave the session its prompt, or else the only one that shows it. */
function terminalOf(root, promptID) {
  return new Promise((resolve) => {
    const claims = liveTerminals().map(async (terminal) => {
      const claim = await tell(terminal, { type: 'claim', root, promptID }, silent.has(terminal) ? 200 : 3000);
      silent[claim === undefined ? 'add' : 'delete'](terminal);
      if (claim === ${CLAIMS.prompted}) resolve(terminal);
      return claim === ${CLAIMS.onScreen} ? [terminal] : [];
    });
    Promise.all(claims).then((all) => resolve(all.flat().length === 1 ? all.flat()[0] : undefined));
  }).catch(() => undefined);
}

/** A terminal submits its opening prompt before it has loaded its plugins. Gives false if none is at that point. */
async function awaitStartingTerminals() {
  const [lister, ...args] = ${JSON.stringify(platform.processListers)}.find(([file]) => existsSync(file)) ?? [];
  if (!lister || !existsSync(LAUNCHER)) return false;
  const table = await new Promise((resolve) =>
    execFile(lister, args, { timeout: 5000, maxBuffer: 1 << 26, windowsHide: true }, (_, text) => resolve(text ?? '')),
  );
  const starting = [...table.matchAll(${String(STARTING_TERMINAL)})].map(([, pid]) => pid);
  const isLate = (pid) => !existsSync(join(RELAY, pid)) && !isGone(Number(pid));
  for (let tries = 0; tries < 100 && starting.some(isLate); tries++) await sleep(100);
  return starting.length > 0;
}

async function setup(context) {
  // opencode 1 calls this too, with none of what it needs.
  if (!context.tool?.hook || !context.session?.hook) return;
  let tools = [];
  let wantsTools = false;

  /** It never rejects, since that would fail the prompt or the tool. */
  async function routeOf(sessionID, promptID) {
    try {
      let session = await context.session.get({ sessionID });
      if (promptID && session.parentID) return undefined;
      while (session.parentID) session = await context.session.get({ sessionID: session.parentID });
      let terminal = await terminalOf(session.id, promptID);
      if (!terminal && promptID && (await awaitStartingTerminals())) terminal = await terminalOf(session.id, promptID);
      return terminal && { terminal, root: session.id };
    } catch {
      return undefined;
    }
  }

  function hook({ terminal, root }, event, sessionID, fields) {
    const payload = { cwd: context.location.directory, sessionID, ...fields };
    return tell(terminal, { type: 'hook', root, event, payload }, 10000);
  }

  async function callTool(name, input, { sessionID, agent, messageID, id }) {
    const request = { action: SERVER + '_' + name, resources: ['*'], save: ['*'], metadata: { input } };
    await context.permission.assert({ ...request, sessionID, agent, source: { type: 'tool', messageID, id } });
    const route = await routeOf(sessionID);
    const message = { type: 'bridge', method: 'tools/call', params: { name, arguments: input } };
    const { result, error } = (route && (await tell(route.terminal, message, 60000))) ?? {};
    if (result) return { content: (result.isError ? 'Error: ' : '') + result.content.map(({ text }) => text).join('\\n') };
    return { content: 'Error: ' + (error?.message ?? 'No editor is in reach, since no one terminal has this session.') };
  }

  async function learnTools({ terminal }) {
    const listed = (await tell(terminal, { type: 'bridge', method: 'tools/list' }, 10000))?.result?.tools;
    if (!listed || JSON.stringify(listed) === JSON.stringify(tools)) return;
    tools = listed;
    await context.tool.reload();
  }

  // The settings name the bridge for opencode 1. Here it would be the server's child, and reach no editor.
  await context.mcp.transform((servers) => {
    const server = servers.get(SERVER);
    wantsTools = server !== undefined && !server.disabled;
    servers.remove(SERVER);
  });
  await context.tool.transform((editor) => {
    for (const { name, description, inputSchema } of wantsTools ? tools : []) {
      const execute = (input, call) => callTool(name, input ?? {}, call);
      editor.add({ name, description, input: inputSchema, options: { namespace: SERVER, codemode: false }, execute });
    }
  });

  await context.session.hook('prompt', async ({ sessionID, messageID, prompt }) => {
    const route = await routeOf(sessionID, messageID);
    if (!route) return;
    const [text] = await Promise.all([
      hook(route, 'chat.message', sessionID, { prompt: prompt.text }),
      learnTools(route).catch(() => undefined),
    ]);
    if (text?.trim()) await context.session.synthetic({ sessionID, text, resume: false }).catch(() => undefined);
  });
  for (const event of ['execute.before', 'execute.after']) {
    await context.tool.hook(event, async ({ sessionID, id, tool, input }) => {
      const route = await routeOf(sessionID);
      if (route) await hook(route, 'tool.' + event, sessionID, { callID: id, tool, waits: true, args: input });
    });
  }
}`;
