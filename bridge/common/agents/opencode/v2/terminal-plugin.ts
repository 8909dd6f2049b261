import { nodeChannelEnd } from '../../channel-end';
import { OWN_FILE_MARK } from '../../connection';
import { RUN_HOOK } from '../run-hook';
import { terminalHooks } from './terminal-hooks';

/**
 * The plugin that runs in each terminal of opencode 2. Its channel takes the steps that Enter takes. No call gives
 * the chosen agent, and a prompt without it leaves Plan mode, so that is read from its label under the input box.
 */
export function terminalPlugin(launcher: string): string {
  return `// ${OWN_FILE_MARK}
${nodeChannelEnd(launcher)}
${RUN_HOOK}
${terminalHooks(launcher)}

const textsIn = (node) => (typeof node.plainText === 'string' ? [node.plainText] : node.getChildren().flatMap(textsIn));
const boxesIn = (node) => (node.traits?.role === 'prompt' ? [node] : node.getChildren().flatMap(boxesIn));

/** The labels are: agent, perhaps "auto", a dot, and the model's. A narrow box and shell mode have no agent and dot. */
function agentUnder(box, agents) {
  const labels = box.parent.getChildren().filter((node) => node !== box).flatMap(textsIn);
  const dot = labels.indexOf('·');
  const label = labels[labels[dot - 1] === 'auto' ? dot - 2 : dot - 1].toLowerCase();
  const named = agents.filter(({ id, name }) => [id, name].some((word) => word.toLowerCase() === label));
  return named.length === 1 ? named[0].id : undefined;
}

/** Where Enter would send a prompt now. It throws, or gives undefined, if that cannot be told. */
function destination({ renderer, ui, data, location = data.location.default() }) {
  const box = renderer.currentFocusedRenderable;
  const { type, sessionID } = ui.router.current();
  if (box.traits.role !== 'prompt' || (type !== 'home' && type !== 'session')) return undefined;
  // A worktree is yet to be made, or the draft has parts that cannot be carried to a new session's box.
  if (type === 'home' && (textsIn(renderer.root).includes('(new worktree)') || box.extmarks.getAll().length > 0))
    return undefined;
  const agent = agentUnder(box, data.location.agent.list(location));
  const { providerID, modelID, variant } = ui.model.current();
  const model = { providerID, id: modelID, variant };
  return agent && { sessionID: type === 'home' ? undefined : sessionID, location, agent, model };
}

async function prepare(context) {
  const { session } = context.client;
  const to = destination(context);
  if (to === undefined) return undefined;
  const { location, agent, model } = to;
  const { id: sessionID, revert, ...now } = await (to.sessionID ? session.get(to) : session.create({ location, agent, model }));
  if (now.parentID) return undefined;
  if (to.sessionID === undefined) {
    // The session's commands would otherwise get the variables of whichever terminal started the server.
    const variables = Object.entries(process.env).filter(([name]) => !/^OPENCODE_(SERVER_)?PASSWORD$/.test(name));
    if (!process.argv.some((word) => /^--server(=|$)/.test(word)))
      await session.environment({ sessionID, variables: Object.fromEntries(variables) });
  } else {
    if (now.agent !== agent) await session.switchAgent({ sessionID, agent });
    await session.switchModel({ sessionID, model });
  }
  // The user may have chosen anew meanwhile.
  if (JSON.stringify(destination(context)) !== JSON.stringify(to)) return undefined;
  if (revert) await session.revert.commit({ sessionID });
  if (to.sessionID === undefined) show(context, sessionID);
  return sessionID;
}

/** Each page has a draft of its own, so the one on the home screen is taken along. */
function show({ renderer, ui }, sessionID) {
  const { plainText, cursorOffset } = renderer.currentFocusedRenderable;
  ui.router.navigate({ type: 'session', sessionID });
  const [box] = boxesIn(renderer.root);
  if (plainText === '' || box?.plainText !== '') return;
  box.setText(plainText);
  box.cursorOffset = cursorOffset;
}

async function submit(context, sending, text) {
  const sessionID = await prepare(context).catch(() => undefined);
  if (sessionID === undefined) return 'Its session, agent and model cannot be told from its screen.';
  sending.add(sessionID);
  try {
    await context.client.session.prompt({ sessionID, text });
  } catch (error) {
    if (/^(InvalidRequest|SessionNotFound|Unauthorized)Error$/.test(error?._tag)) return 'It refused the prompt.';
    throw error;
  } finally {
    sending.delete(sessionID);
  }
}

export default {
  id: 'socratic-shell',
  setup(context) {
    const life = new AbortController();
    const sending = new Set();
    serveWithNode([], life.signal, (text) => submit(context, sending, text));
    serveRelay(context, sending, life.signal);
    return () => life.abort();
  },
};
`;
}
