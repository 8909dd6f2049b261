// A terminal program that takes input as coding agents do, on the real bridge, and shows what it received.
import { existsSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { emitKeypressEvents, type Key } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { messageOf } from '../programs';

const SHOWN_LINES = 20;
const launcher = path.join(
  os.homedir(),
  '.socratic-shell/bin',
  process.platform === 'win32' ? 'socratic-shell.cmd' : 'socratic-shell',
);
const client = new Client({ name: 'demo-agent', version: '1.0.0' });

const write = (text: string): void => void process.stdout.write(text);
const heading = (text: string): void => write(`\x1b[1;36m${text}\x1b[0m\n`);
const prompt = (): void => write('\x1b[1m>\x1b[0m ');
/** An attachment is exact, so it can hold sequences that the terminal would obey. */
const printable = (text: string): string => text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '\ufffd');

async function showAttachment(id: string): Promise<void> {
  const { content } = await client.callTool({ name: 'get_attachment', arguments: { id } });
  const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('');
  const lines = printable(text).trimEnd().split('\n');
  heading(`get_attachment ${id} returned:`);
  write(`${lines.slice(0, SHOWN_LINES).join('\n')}\n`);
  if (lines.length > SHOWN_LINES) write(`(and ${lines.length - SHOWN_LINES} more lines)\n`);
}

async function showPaste(text: string): Promise<void> {
  write(`${printable(text)}\n`);
  const id = /socratic-shell attachment ([\w-]+)/.exec(text)?.[1];
  if (id !== undefined) await showAttachment(id).catch((error: unknown) => write(`${messageOf(error)}\n`));
  prompt();
}

function readKeys(): void {
  let paste: string | undefined;
  emitKeypressEvents(process.stdin);
  process.stdin.on('keypress', (_text, { name, ctrl, sequence = '' }: Key) => {
    if (name === 'paste-start') paste = '';
    else if (name === 'paste-end') {
      void showPaste(paste ?? '');
      paste = undefined;
    } else if (paste !== undefined) paste += sequence;
    else if (ctrl && (name === 'c' || name === 'd')) process.exit(0);
    else if (name === 'return') {
      write('\nA real agent would answer now. I am no AI.\n');
      prompt();
    } else if (!/\p{Cc}/u.test(sequence)) write(sequence);
  });
}

async function main(): Promise<void> {
  if (!process.stdin.isTTY) throw new Error('The demo agent needs a terminal.');
  heading(`Demo agent in ${path.basename(process.cwd())}/`);
  write('I am no AI: I only show what I receive. Ctrl+C ends me.\n');
  if (!existsSync(launcher)) write('Waiting for the extension to start.\n');
  while (!existsSync(launcher)) await sleep(100);

  process.stdin.setRawMode(true);
  write('\x1b[?2004h');
  process.on('exit', () => write('\x1b[?2004l\n'));
  await client.connect(new StdioClientTransport({ command: launcher, args: ['mcp'] }));
  prompt();
  readKeys();
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
