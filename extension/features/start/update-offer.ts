import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { Catalog } from '../../../bridge/common/agents/catalog';
import type { AgentDefinition } from '../../../bridge/common/agents/definition';
import { SetupError } from '../../../bridge/common/setup/connect/files';
import { predatesChannels, readReceipt, receiptPath } from '../../../bridge/common/setup/connect/receipt';
import {
  channelGap,
  presence,
  wantedFiles,
  wantedPurposes,
  type SetupContext,
} from '../../../bridge/common/setup/context';
import { StoredFormat } from '../../../bridge/common/store/formats';

/** For each agent, a hash of the channel for which its connection has been looked at. */
const offersFormat = new StoredFormat(1, z.object({ considered: z.record(z.string(), z.string()) }));

async function gainsByUpdate(agent: AgentDefinition, context: SetupContext): Promise<boolean> {
  try {
    const gap = await channelGap(agent, context);
    if (gap === undefined || (await presence(agent, context, wantedPurposes(false))) === 'none') return false;
    // Whoever has connected it since there are channels has made their choice about experimental mode.
    return gap === 'update' || predatesChannels(await readReceipt(context.dataFolder, agent.id));
  } catch (error) {
    // Doctor names such a file.
    if (error instanceof SetupError) return false;
    throw error;
  }
}

/** The connected agents that lack this release's channel. Each is given once, to whichever window asks first. */
export async function takeAgentsToUpdate(
  catalog: Catalog,
  context: SetupContext,
): Promise<AgentDefinition[]> {
  const connected = catalog.filter(({ id }) => existsSync(receiptPath(context.dataFolder, id)));
  if (connected.length === 0) return [];
  const { createHash } = await import('node:crypto');
  const hashOf = (agent: AgentDefinition): string => {
    const texts = wantedFiles(agent, context, new Set(['channel'])).map(
      (file) => 'text' in file && file.text,
    );
    return createHash('sha256').update(texts.join()).digest('hex').slice(0, 12);
  };
  const file = path.join(context.dataFolder, 'update-offers.json');
  const considered = offersFormat.read(file)?.considered ?? {};
  const fresh = connected.filter((agent) => considered[agent.id] !== hashOf(agent));
  if (fresh.length === 0) return [];
  for (const agent of fresh) considered[agent.id] = hashOf(agent);
  offersFormat.write(file, { considered });
  const gains = await Promise.all(fresh.map((agent) => gainsByUpdate(agent, context)));
  return fresh.filter((_, index) => gains[index]);
}
