import { readGit } from '../../../bridge/common/base/git';
import { coalesced } from '../../../bridge/common/base/time';
import { checkedId, readBlob } from './changes';

interface Request {
  readonly root: string;
  readonly blob: string;
  readonly settle: (content: Promise<Uint8Array>) => void;
}

/** The blobs in the output of `git cat-file --batch`, by their ids. One that git lacks has only a heading. */
function blobsIn(output: Buffer): Map<string, Uint8Array> {
  const blobs = new Map<string, Uint8Array>();
  for (let position = 0; position < output.length;) {
    const start = output.indexOf('\n', position) + 1 || output.length;
    const [id = '', type, size] = output.toString('latin1', position, start).split(' ');
    position = size === undefined ? start : start + Number(size) + 1;
    if (type === 'blob') blobs.set(id, output.subarray(start, position - 1));
  }
  return blobs;
}

/**
 * Reads files as git stores them, with one git at a time for all that are waiting. The editor asks for every
 * side of a set of diffs at once, and each start of a program holds the extension host for milliseconds.
 */
export class BlobReader {
  private readonly waiting: Request[] = [];
  private readonly serve = coalesced(async () => {
    const requests = this.waiting.splice(0);
    for (const root of new Set(requests.map((request) => request.root)))
      await answer(
        root,
        requests.filter((request) => request.root === root),
      );
  });

  read(root: string, blob: string): Promise<Uint8Array> {
    return new Promise((settle) => {
      this.waiting.push({ root, blob: checkedId(blob), settle });
      void this.serve();
    });
  }
}

async function answer(root: string, requests: readonly Request[]): Promise<void> {
  const input = requests.map(({ blob }) => `${blob}\n`).join('');
  const found = await readGit(root, ['cat-file', '--batch'], { input }).then(blobsIn, () => undefined);
  for (const { blob, settle } of requests) {
    // Read alone, a missing or huge blob fails with its own cause, and takes no other with it.
    const content = Promise.resolve(found?.get(blob) ?? readBlob(root, blob));
    settle(content);
    await content.catch(() => undefined);
  }
}
