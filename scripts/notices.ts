import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Metafile } from 'esbuild';
import { z } from 'zod';
import { projectRoot } from './project';

const manifestSchema = z.object({ name: z.string(), version: z.string(), license: z.string() });

async function noticeOf(folder: string): Promise<string> {
  const read = (file: string): Promise<string> => readFile(path.join(folder, file), 'utf8');
  const { name, version, license } = manifestSchema.parse(JSON.parse(await read('package.json')));
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = await Promise.all(files.sort().map(read));
  return [`${name} ${version} (${license})`, ...texts.map((text) => text.trim())].join('\n\n');
}

/** The licences of the packages that have code in the bundles. */
export async function thirdPartyNotices(metafiles: readonly Metafile[]): Promise<string> {
  const folders = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = await Promise.all(
    [...new Set(folders)].map((folder) => noticeOf(path.resolve(projectRoot, folder))),
  );
  const heading = 'Socratic Shell includes the following software.';
  return `${[heading, ...notices.sort()].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
