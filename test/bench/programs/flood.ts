// Prints 10 MB a second, or as much as its terminal takes, and then notes how much that was.
import { writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

const BYTES_PER_MS = 10_000;
const [seconds, record] = process.argv.slice(2);

async function main() {
  const start = performance.now();
  let bytes = 0;
  while (performance.now() - start < Number(seconds) * 1000) {
    const lines = `\x1b[32m${bytes}\x1b[0m ${'output '.repeat(14)}\r\n`.repeat(500);
    process.stdout.write(lines);
    bytes += lines.length;
    const ahead = bytes / BYTES_PER_MS - (performance.now() - start);
    if (ahead > 0) await delay(ahead);
  }
  writeFileSync(record, String(bytes / 1000 / (performance.now() - start)));
}

void main();
