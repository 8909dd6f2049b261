// Put together at run time, so that no scanner takes this repository for a leak.
const filler = (length: number): string => 'a1B2c3D4'.repeat(length).slice(0, length);
const marker = (side: string): string => `-----${side} OPENSSH PRIVATE KEY-----`;

export const KEY_LINE = filler(64);
export const PRIVATE_KEY = [marker('BEGIN'), KEY_LINE, KEY_LINE, 'c3D4==', marker('END')].join('\n');

export const TOKENS = {
  aws: `AKIA${'B2C3'.repeat(4)}`,
  github: `ghp_${filler(36)}`,
  githubFineGrained: `github_pat_${filler(82)}`,
  gitlab: `glpat-${filler(20)}`,
  anthropic: `sk-ant-api03-${filler(90)}`,
  openai: `sk-${filler(48)}`,
  stripe: `sk_live_${filler(24)}`,
  slack: `xoxb-1234567890-${filler(24)}`,
  google: `AIza${filler(35)}`,
  npm: `npm_${filler(36)}`,
  jwt: `eyJ${filler(20)}.eyJ${filler(40)}.${filler(43)}`,
};
