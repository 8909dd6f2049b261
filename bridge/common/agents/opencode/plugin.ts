import { OWN_FILE_MARK } from '../connection';
import { runHookSource } from './run-hook';
import { serverSetup } from './v2/server-plugin';

/** It needs a release of opencode 1 that loads a default export, as 1.19.5 does. */
export const PLUGIN_EXPORT = "export default { id: 'socratic-shell', server, setup };";

/**
 * opencode has plugins where other agents have hooks. This one runs the hook command for each event, and adds
 * what a single event cannot say: whether it is a sub-agent's, the turn's last reply, and how the turn ended.
 * Both versions load every file in `plugins`, so this one serves both: opencode 1 runs `server`, and 2 `setup`.
 */
export function opencodePlugin(launcher: string): string {
  return `// ${OWN_FILE_MARK}
const LAUNCHER = ${JSON.stringify(launcher)};
${runHookSource(launcher)}

const FORWARDED = /^(session\\.(idle|error)|permission\\.(asked|replied)|question\\.(asked|replied|rejected))$/;

const server = async ({ client, directory }) => {
  const subagents = new Set();
  const turns = new Map();
  const retrying = new Set();
  let queue = Promise.resolve('');
  const send = (event, sessionID, fields) => {
    const payload = { cwd: directory, sessionID, subagent: subagents.has(sessionID), ...fields };
    return (queue = queue.then(() => runHook(event, payload)));
  };

  return {
    async event({ event: { type, properties = {} } }) {
      const { sessionID, info, error, reply, status } = properties;
      if (/^session\\.(created|updated)$/.test(type) && info?.parentID) subagents.add(info.id);
      if (type === 'session.status' && status?.type === 'retry') {
        retrying.add(sessionID);
        send('session.retry', sessionID, { error: { message: status.message } });
      }
      // Its status is busy again for each new attempt, so only the model's answer shows that one has got through.
      if (type === 'message.part.updated' && properties.part?.type === 'step-start' && retrying.delete(properties.part.sessionID))
        send('session.working', properties.part.sessionID, {});
      if (!FORWARDED.test(type)) return;
      if (type === 'session.error') turns.set(sessionID, { error });
      if (reply === 'reject' || type === 'question.rejected') turns.set(sessionID, { denied: true });
      send(type, sessionID, type === 'session.idle' ? turns.get(sessionID) : properties);
    },
    async 'chat.message'({ sessionID }, { message, parts }) {
      turns.delete(sessionID);
      // A sub-agent of an earlier run can be taken up again, with no event before its prompt.
      const known = await client.session.get({ path: { id: sessionID } }).catch(() => undefined);
      if (known?.data?.parentID) subagents.add(sessionID);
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

${serverSetup(launcher)}

${PLUGIN_EXPORT}
`;
}
