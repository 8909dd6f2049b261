import { nodeChannelEnd } from '../channel-end';
import { OWN_FILE_MARK } from '../connection';

/** Copilot CLI runs this in a child process for each open session. Only the one on screen serves the channel. */
export function extensionSource(launcher: string): string {
  return `// ${OWN_FILE_MARK}
import { joinSession } from '@github/copilot-sdk/extension';
${nodeChannelEnd(launcher)}

const session = await joinSession({});
let serving;

async function isOnScreen() {
  try {
    return (await session.connection.sendRequest('session.getForeground', {})).sessionId === session.sessionId;
  } catch {
    return false;
  }
}

async function submit(prompt) {
  if (!(await isOnScreen())) return 'Its session is not on screen.';
  await session.send({ prompt });
}

async function review() {
  if (!(await isOnScreen())) {
    serving?.abort();
    serving = undefined;
  } else if (!serving) {
    serving = new AbortController();
    // This process runs Copilot's own program, and would itself pass for the agent.
    serveWithNode([String(process.pid)], serving.signal, submit);
  }
}

session.connection?.onNotification?.('session.lifecycle', ({ type }) => type === 'session.foreground' && review());
review();
`;
}
