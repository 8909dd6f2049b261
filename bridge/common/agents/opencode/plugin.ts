import { OWN_FILE_MARK } from '../connection';

/**
 * opencode has plugins where other agents have hooks. This one runs the hook command for each event, and adds
 * what a single event cannot say: whether it is a sub-agent's, the turn's last reply, and how the turn ended.
 */
export function opencodePlugin(launcher: string): string {
  return `// ${OWN_FILE_MARK}
import { spawn } from 'node:child_process';

const LAUNCHER = ${JSON.stringify(launcher)};
const FORWARDED = /^(session\\.(idle|error)|permission\\.(asked|replied)|question\\.(asked|replied|rejected))$/;

/** Gives the hook's output. A launcher that is missing, fails or hangs gives none. */
function runHook(event, payload) {
  return new Promise((resolve) => {
    const child = spawn(LAUNCHER, ['hook', 'opencode', event], { stdio: ['pipe', 'pipe', 'ignore'] });
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      resolve('');
    }, 5000);
    const finish = (text) => {
      clearTimeout(timer);
      resolve(text);
    };
    let output = '';
    child.on('error', () => finish('')).on('close', (code) => finish(code === 0 ? output : ''));
    child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
    child.stdin.on('error', () => child.stdin.destroy()).end(JSON.stringify(payload));
  }).catch(() => '');
}

export const SocraticShell = async ({ directory }) => {
  const subagents = new Set();
  const turns = new Map();
  let queue = Promise.resolve('');
  const send = (event, sessionID, fields) => {
    const payload = { cwd: directory, sessionID, subagent: subagents.has(sessionID), ...fields };
    return (queue = queue.then(() => runHook(event, payload)));
  };

  return {
    async event({ event: { type, properties = {} } }) {
      const { sessionID, info, error, reply } = properties;
      if (/^session\\.(created|updated)$/.test(type) && info?.parentID) subagents.add(info.id);
      if (!FORWARDED.test(type)) return;
      if (type === 'session.error') turns.set(sessionID, { error });
      if (reply === 'reject' || type === 'question.rejected') turns.set(sessionID, { denied: true });
      send(type, sessionID, type === 'session.idle' ? turns.get(sessionID) : properties);
    },
    async 'chat.message'({ sessionID }, { message, parts }) {
      turns.delete(sessionID);
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic);
      const text = await send('chat.message', sessionID, { prompt: typed.map((part) => part.text).join('\\n') });
      if (text.trim() === '' || parts.length === 0) return;
      // Parts are ordered by id.
      parts.push({ id: parts.at(-1).id + 'z', sessionID, messageID: message.id, type: 'text', text, synthetic: true });
    },
    async 'tool.execute.before'({ tool, sessionID }, { args }) {
      turns.delete(sessionID);
      await send('tool.execute.before', sessionID, { tool, waits: true, args });
    },
    async 'tool.execute.after'({ tool, sessionID, args }) {
      await send('tool.execute.after', sessionID, { tool, waits: true, args });
    },
    async 'experimental.text.complete'({ sessionID }, { text }) {
      turns.set(sessionID, { reply: text });
    },
  };
};
`;
}
