import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { amount, median, ratio, type Figure } from './figures';
import type { Stage } from './stage';

const processCount = () => readdirSync('/proc').filter((name) => /^\d+$/.test(name)).length;

async function walkAmong(stage: Stage, others: number) {
  const crowd = Array.from({ length: others }, () => spawn('sleep', ['600'], { stdio: 'ignore' }));
  try {
    const rounds = await stage.resultOf('walker');
    console.log(`  walked among ${processCount()} processes`);
    return { walks: rounds.map(({ walk }) => walk), ps: rounds.map(({ ps }) => ps) };
  } finally {
    for (const child of crowd) child.kill();
  }
}

export async function walk(stage: Stage): Promise<Figure[]> {
  const [few, many] = [await walkAmong(stage, 100), await walkAmong(stage, 1000)];
  const gain = median(many.ps) / median(many.walks);
  return [
    {
      work: 'Walk and handshake until claimed, 1,000 other processes',
      measured: amount(median(many.walks), 'ms'),
      baseline: amount(median(many.ps), 'ms'),
      result: `${gain.toFixed(1)}x faster`,
      target: '20x faster',
      holds: gain >= 20,
    },
    ratio('The same, against 100 other processes', many.walks, few.walks, 1.25),
  ];
}

export async function start(stage: Stage): Promise<Figure[]> {
  stage.editor.writeFiles({ 'home/empty.js': '' });
  const { first, rounds } = await stage.resultOf('spawner');
  const claims = await stage.claimTimes(rounds.map(({ bridge }) => bridge.pid));
  const bare = rounds.map((round) => round.bare);
  const both = (field: string) =>
    ['bridge', 'empty'].map((server) => rounds.map((round) => round[server][field])) as [number[], number[]];
  return [
    ratio(
      'Bridge spawn to session listed',
      claims.map((at, index) => at - rounds[index].bridge.spawnedAt),
      bare,
      2,
    ),
    ratio('Bridge spawn to first MCP answer', ...both('answer'), 1.25),
    ratio('The same, once after an install', [first.answer], both('answer')[1]),
    ratio("The bridge's memory", ...both('memory'), 1.15, 'MB'),
    ratio(
      'The hook of a tool that only reads',
      rounds.map(({ hook }) => hook),
      bare,
      0.25,
    ),
    ratio(
      'The hook of a command, without its checkpoint',
      rounds.map(({ commandHook }) => commandHook),
      bare,
      0.25,
    ),
  ];
}
