import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { catalogWith } from '../../../bridge/common/agents/user-agents';
import { PRODUCT_VERSION } from '../../../bridge/common/base/constants';
import { openProcessTable } from '../../../bridge/common/platform/system';
import {
  checkAgent,
  checkLauncher,
  checkSessions,
  checkSockets,
  checkStorage,
  examine,
  ok,
  type Finding,
  type Windows,
} from '../../../bridge/common/setup/doctor';
import { formatReport } from '../../../bridge/common/setup/doctor-report';
import { AgentProber, type AgentStatus } from '../../../bridge/common/setup/probe';
import { agentWithId, useTemporaryHome } from '../../support/agents/temporary-home';
import { assertIncludes } from '../../support/assertions';
import { itOnPosix } from '../../support/systems';

const lines = (findings: readonly Finding[]) =>
  findings.map(({ level, text, remedy }) => `${level}: ${text}${remedy ? ` -> ${remedy}` : ''}`).join('\n');

function windowWith(
  pid: number,
  ...unlinked: [number, string, boolean, boolean?][]
): Windows['answers'][number] {
  const bridges = unlinked.map(([bridgePid, reason, underOwnTerminal, offTerminal]) => ({
    bridgePid,
    agent: 'codex',
    reason,
    underOwnTerminal,
    offTerminal,
  }));
  return {
    endpoint: { pid, file: `${pid}.sock` },
    result: { terminals: [], sessions: [], unlinked: bridges },
  };
}

describe('Doctor', () => {
  const home = useTemporaryHome();

  itOnPosix('names socket folders that cannot be trusted, and windows that do not answer', () => {
    const folders = ['private', 'open', 'link', 'missing'].map(home.path);
    mkdirSync(folders[0], { mode: 0o700 });
    mkdirSync(folders[1]);
    chmodSync(folders[1], 0o777);
    symlinkSync(folders[0], folders[2]);
    const faults = [{ endpoint: { pid: 2, file: '2.sock' }, fault: 'It did not answer.' }];
    const findings = checkSockets({ folders }, { answers: [windowWith(1)], faults });
    assert.deepEqual(
      findings.map(({ level }) => level),
      ['ok', 'fault', 'fault', 'ok', 'ok', 'fault'],
    );
    assert.match(
      lines(findings),
      /mode 0777.*-> Remove it.*\n.*is a link[^]*2\.sock\. .*did not answer\. -> Run/,
    );
  });

  it("gives the reason of the window that has a bridge's terminal, and none for a claimed bridge", () => {
    const answers = [
      windowWith(1, [10, 'Not mine.', false], [11, 'Not mine.', false]),
      windowWith(2, [10, 'It runs under a daemon.', true, true]),
    ];
    const text = lines(checkSessions({ answers, faults: [] }));
    assert.match(
      text,
      /codex, which connected from process 10\. It runs under a daemon\. -> .*stop that server/,
    );
    assert.doesNotMatch(text, /process 11|Not mine/);
  });

  itOnPosix('runs the launcher', async () => {
    const check = async (script: string, mode = 0o700) =>
      lines(await checkLauncher(home.write(`launcher-${mode}`, `#!/bin/sh\n${script}`, mode)));
    const withServer = (server: string) => check(`[ "$1" = mcp ] || exec echo ${PRODUCT_VERSION}\n${server}`);
    const answer = `read -r request; echo '{"result":{"serverInfo":{"name":"socratic-shell"}}}'`;
    assert.match(await withServer(answer), /^ok:/);
    assert.match(
      await withServer('exit 0'),
      /^fault: .*mcp" does not answer an agent\. It ended with code 0/,
    );
    assert.match(await withServer(`echo Welcome; ${answer}`), /^fault: .*It printed "Welcome/);
    assert.match(await check('echo 0.0.1'), /^note: .*version 0\.0\.1.* -> Update/);
    assert.match(await check('echo moved >&2; exit 1'), /^fault: .*does not run\. moved\s+-> .*Reload/);
    assert.match(await check(''), /^fault: .*is damaged/);
    assert.match(await check('', 0o600), /^fault: .*does not run/);
  });

  const agentCases: [Partial<AgentStatus>, RegExp][] = [
    [{}, /^ok: Codex 1\.0\.0 is at \/codex\.\nok: Codex is connected\.$/],
    [{ installation: undefined, connected: 'no' }, /^note: .*not installed\. -> .*-g @openai\/codex$/],
    [{ installation: undefined }, /not installed.*\nnote: Codex has Socratic Shell in its settings[^\n]*$/],
    [{ version: undefined }, /did not give its version\. -> Run "codex --version"/],
    [{ signedIn: 'no' }, /not signed in\. -> Start Codex/],
    [{ connected: 'partly' }, /fault: .*partly connected\. -> .*connect codex/],
    [{ connected: 'unknown', problem: 'config.toml, line 3' }, /fault: config\.toml, line 3 -> Repair/],
  ];
  for (const [change, expected] of agentCases) {
    it(`reports an agent with ${JSON.stringify(change)}`, () => {
      const installation = { path: '/codex', extraPath: [] };
      const usual = { agent: agentWithId('codex'), installation, version: '1.0.0' };
      assert.match(lines(checkAgent({ ...usual, signedIn: 'yes', connected: 'yes', ...change })), expected);
    });
  }

  it('goes on past a check that fails, and counts the faults', async () => {
    const context = home.context();
    const report = await examine({
      pid: 2 ** 30,
      table: openProcessTable(),
      locations: { folders: [home.path('run')] },
      dataFolder: context.dataFolder,
      launcher: context.launcher,
      agents: catalogWith('wrong'),
      prober: new AgentProber(context),
    });
    const text = formatReport(report);
    for (const part of [
      /could not be checked/,
      /No editor window is running/,
      /is missing/,
      /must be a list/,
      /No agent is installed/,
    ])
      assert.match(text, new RegExp(`^\\d\\. .*${part.source}.*\n +What to do: \\w[^]*^Details`, 'm'));
    assert.match(text, /^Doctor found 5 problems\.\n\n1\. /);
  });

  it('prints no escape sequence that a name holds', () => {
    const sections = [{ id: 'sessions', title: 'Sessions', findings: [ok('a\x1b[2J\nb')] }] as const;
    assert.match(
      formatReport({ version: 1, faults: 0, sections }),
      /^All is well.*\n\nDetails\n-+\n\nSessions\n {2}ok +a \[2J b\n/,
    );
  });

  it('names a file in place of a folder of its own, and leaves no trace of its trial', () => {
    const windows = { answers: [], faults: [] };
    assert.match(lines(checkStorage(home.path('data'), windows)), /^ok: .*can be written/);
    const file = home.write('data/sessions-v1', '');
    assertIncludes(lines(checkStorage(home.path('data'), windows)), `in the way of the folder ${file}.`);
    assert.deepEqual(readdirSync(home.path('data')), ['sessions-v1']);
  });
});
