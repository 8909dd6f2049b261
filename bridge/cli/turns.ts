import { parseArgs } from 'node:util';
import { formatTable, headlineOf, oneLine } from '../common/base/text';
import { dataFolder } from '../common/store/folders';
import { changeOf, newestFirst, TurnStore, type Turn } from '../common/turns/store';
import { EXIT, type Subcommand } from './subcommand';

const timeOf = (at: number): string => new Date(at).toISOString();

function toJson({ id, session, agent, prompt, reply, startedAt, endedAt, files }: Turn) {
  return {
    ...{ id, session, agent, prompt, reply },
    startedAt: timeOf(startedAt),
    endedAt: endedAt === undefined ? undefined : timeOf(endedAt),
    files: files.map((file) => {
      const { path, renamedFrom, unsure } = file;
      return { path, status: changeOf(file), renamedFrom, unsure };
    }),
  };
}

function toRow({ id, agent, startedAt, endedAt, files, prompt }: Turn): string[] {
  const count = endedAt === undefined ? 'running' : String(files.length);
  return [id, agent, new Date(startedAt).toLocaleString(), count, oneLine(headlineOf(prompt) ?? '', 60)];
}

export const turns: Subcommand = {
  help: `Usage: socratic-shell turns [--json]

Lists the kept turns of all your editor windows, newest first, also those of sessions that have ended.

  --json  Print an array of { id, session, agent, prompt?, reply?, startedAt, endedAt?,
          files: [{ path, status, renamedFrom?, unsure? }] }

Exit codes: 0 listed, even if there are none; 2 wrong usage.`,

  run(args) {
    const { values } = parseArgs({ args, options: { json: { type: 'boolean' } } });
    const store = new TurnStore(dataFolder());
    const kept = store.ids().flatMap((id) => store.read(id) ?? []);
    kept.sort(newestFirst);
    if (values.json) console.log(JSON.stringify(kept.map(toJson), undefined, 2));
    else if (kept.length === 0)
      console.log('No turns are kept. Give an agent in a VS Code terminal a prompt.');
    else console.log(formatTable([['ID', 'AGENT', 'STARTED', 'FILES', 'PROMPT'], ...kept.map(toRow)]));
    return Promise.resolve(EXIT.ok);
  },
};
