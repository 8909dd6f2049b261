// Runs as root of a mount namespace. It tries a write with ever more room on a small disk, and prints how each try ended.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { builtInAgents } from '../../bridge/common/agents/catalog';
import { unlessFailing } from '../../bridge/common/base/errors';
import { lackOfRoom } from '../../bridge/common/base/files';
import { overwrite } from '../../bridge/common/base/overwrite';
import { applyPlan, planConnect, planDisconnect } from '../../bridge/common/setup/connect/plan';
import { TurnBench } from './turn-bench';

export type Linking = 'plain' | 'hard link' | 'symbolic link' | 'mount' | 'mount from elsewhere';
export interface Attempt {
  /** Absent once it has worked. */
  message?: string;
  /** What each name of the file holds. */
  states: ('old' | 'new' | 'damaged')[];
  strays: string[];
}

const PAGE = 4096;
const [folder, deed, linking] = process.argv.slice(2) as [string, keyof typeof DEEDS, Linking];
const disk = path.join(folder, 'disk');
const place = path.join(linking === 'mount from elsewhere' ? folder : disk, 'place');
const [file, otherName] = [path.join(place, '.claude.json'), path.join(disk, 'other-name')];

const claude = builtInAgents.find(({ id }) => id === 'claude')!;
const context = {
  home: place,
  environment: {},
  dataFolder: path.join(folder, 'data'),
  launcher: '/bin/ours',
};
/** It ends just before a page does, so that any addition needs another. */
const SETTINGS = JSON.stringify({ note: 'x'.repeat(3 * PAGE - 20) });

function make(content: string) {
  fs.writeFileSync(otherName, content);
  if (linking === 'plain') fs.renameSync(otherName, file);
  else if (linking === 'hard link') fs.linkSync(otherName, file);
  else if (linking === 'symbolic link') fs.symlinkSync(otherName, file);
  else {
    fs.writeFileSync(file, '');
    execFileSync('mount', ['--bind', otherName, file]);
  }
}

const connect = async () => applyPlan(await planConnect(claude, context, { allowTools: false }));

/** Each prepares the file, and gives the write and a test of its result. */
const DEEDS = {
  async connect() {
    make(SETTINGS);
    return { write: connect, isNew: (text: string) => 'mcpServers' in JSON.parse(text) };
  },
  async disconnect() {
    make(SETTINGS);
    await connect();
    const write = async () => applyPlan(await planDisconnect(claude, context));
    return { write, isNew: (text: string) => text === SETTINGS };
  },
  async undo() {
    make(SETTINGS);
    const bench = new TurnBench(place, context.dataFolder);
    const turn = await bench.agent().turn((agent) => agent.edit('.claude.json', '{}'));
    return { write: () => bench.undo(turn), isNew: (text: string) => text === SETTINGS };
  },
  /** A hole needs room only when it is written to, as all of a file does on a disk that copies on write. */
  async fillHole() {
    make('start');
    fs.truncateSync(file, SETTINGS.length);
    return { write: async () => overwrite(file, SETTINGS), isNew: (text: string) => text === SETTINGS };
  },
};

function leaveRoomFor(pages: number) {
  const filler = path.join(disk, 'filler');
  fs.writeFileSync(filler, '');
  const { bavail, bsize } = fs.statfsSync(disk);
  fs.writeFileSync(filler, Buffer.alloc(Math.max(0, bavail * bsize - pages * PAGE)));
}

async function main() {
  fs.mkdirSync(disk);
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'small', disk]);
  fs.mkdirSync(place);
  const { write, isNew } = await DEEDS[deed]();
  const old = fs.readFileSync(file, 'utf8');
  const attempts: Attempt[] = [];
  for (let pages = 0; pages < 40; pages++) {
    leaveRoomFor(pages);
    const message = await write().then(
      () => undefined,
      (error) => lackOfRoom(error) ?? error.message,
    );
    const states = (linking === 'plain' ? [file] : [file, otherName]).map((name) => {
      const text = fs.readFileSync(name, 'utf8');
      if (text === old) return 'old';
      return unlessFailing(() => isNew(text)) ? 'new' : 'damaged';
    });
    const names = [disk, place].flatMap((each) =>
      fs.readdirSync(each, { recursive: true, encoding: 'utf8' }),
    );
    attempts.push({ message, states, strays: names.filter((name) => /\.(tmp|bak)$/.test(name)) });
    if (message === undefined) break;
  }
  console.log(JSON.stringify(attempts));
}

void main();
