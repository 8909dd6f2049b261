import { nodeChannelEnd } from '../channel-end';
import { OWN_FILE_MARK } from '../connection';

/** Copilot CLI runs this in a child process for the session on screen, and ends it with that session. */
export function extensionSource(launcher: string): string {
  return `// ${OWN_FILE_MARK}
import { joinSession } from '@github/copilot-sdk/extension';
${nodeChannelEnd(launcher)}

const session = await joinSession({});
// This process runs Copilot's own program, and would itself pass for the agent.
serveWithNode([String(process.pid)], undefined, async (prompt) => {
  await session.send({ prompt });
});
`;
}
