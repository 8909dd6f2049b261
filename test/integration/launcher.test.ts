import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { PRODUCT_VERSION } from '../../bridge/common/base/constants';
import { windows } from '../../bridge/common/platform/windows';
import { installLauncher, versionOfLauncher, type Installation } from '../../bridge/common/setup/launcher';
import { launcherPath } from '../../bridge/common/store/folders';
import { Spool } from '../../bridge/common/store/spool';
import { StorageFaults } from '../../extension/sessions/storage-faults';
import { DataFolder } from '../../extension/window/data-folder';
import { programs } from '../support/integration/programs';
import { describeOnPosix } from '../support/systems';
import { useTemporaryFolder } from '../support/temporary-folder';
import { waitFor } from '../support/wait';

const ODD_HOME = `it's "my" $HOME \`id\` \\ * ; ü 漢\n${'x'.repeat(150)}`;

describeOnPosix('the launcher, in a long and odd home', () => {
  const at = useTemporaryFolder();
  const data = (...names: string[]) => at(ODD_HOME, '.socratic-shell', ...names);

  function install(changes: Partial<Installation> = {}) {
    const version = '1.9.0';
    return installLauncher({
      bundleFolder: at('dist'),
      dataFolder: data(),
      runtime: process.execPath,
      version,
      ...changes,
    });
  }

  /** A bridge that prints its label, its arguments and its environment. */
  function writeBundle(label: string) {
    const report = `{ label: '${label}', args: process.argv.slice(2), env: process.env, module: typeof module }`;
    fs.mkdirSync(at('dist'), { recursive: true });
    fs.writeFileSync(at('dist/bridge.js'), `console.log(JSON.stringify(${report}))`);
  }

  const run = (args: string[], env: NodeJS.ProcessEnv = {}, input = '') =>
    spawnSync(launcherPath(data()), args, {
      env: { PATH: '', HOME: at('other'), ...env },
      input,
      encoding: 'utf8',
    });
  const report = (args: string[] = [], env = {}) => JSON.parse(run(args, env).stdout);

  it('runs the real bridge with an empty PATH, after the extension is deleted', async () => {
    fs.cpSync((await programs()).bundleFolder, at('dist'), { recursive: true });
    await install();
    fs.rmSync(at('dist'), { recursive: true });
    assert.equal(run(['--version']).stdout, `${PRODUCT_VERSION}\n`);
    assert.deepEqual(report(['sessions', '--json']), []);
    assert.equal(run(['hook', 'claude', 'Stop'], {}, '{}').status, 0);
    assert.equal(new Spool(data()).byEmitter().get(process.pid)?.length, 1);
    assert.equal(run(['nonsense']).status, 2);
  });

  it('passes arguments unchanged, and names its own data folder whatever HOME is', async () => {
    writeBundle('a');
    await install();
    const args = ['ask', '', 'two words', '*', '$(id)', "'\n"];
    assert.deepEqual(report(args).args, args);
    assert.equal(report().env.SOCRATIC_SHELL_DATA, data());
    assert.equal(fs.statSync(launcherPath(data())).mode & 0o777, 0o700);
  });

  it("keeps Node's compile cache in the bridge's copy, so that the two go together", async () => {
    writeBundle('a');
    await install();
    const [copy] = fs.readdirSync(data('lib'));
    assert.equal(path.dirname(report(['mcp']).env.NODE_COMPILE_CACHE), data('lib', copy));
  });

  it('replaces a copy of the bridge, or a launcher, that is cut short or altered', async () => {
    writeBundle('a');
    const [launcher, bridge] = await install();
    for (const [file, damage] of [
      [bridge, (text: string) => text.slice(0, 20)],
      [bridge, (text: string) => text.replace("'a'", "'b'")],
      [launcher, (text: string) => text.slice(0, 200)],
      [launcher, (text: string) => text.replace('1.9.0', '2.0.0').split('runtime=')[0]],
    ] as const) {
      fs.writeFileSync(file, damage(fs.readFileSync(file, 'utf8')));
      await install();
      assert.equal(report().label, 'a');
    }
  });

  it("is not broken by an agent's NODE_OPTIONS, or by a package.json in the home", async () => {
    writeBundle('a');
    await install();
    fs.writeFileSync(at(ODD_HOME, 'package.json'), '{ "type": "module" }');
    assert.equal(report(['mcp'], { NODE_OPTIONS: '--require /missing' }).module, 'object');
  });

  it('uses node from the PATH when the editor has moved, and else says how to repair it', async () => {
    writeBundle('a');
    await install({ runtime: at('moved/code') });
    assert.equal(report([], { PATH: path.dirname(process.execPath) }).label, 'a');
    const { status, stderr } = run(['sessions'], { PATH: at('empty') });
    assert.equal(status, 1);
    assert.match(stderr, /the editor has moved\. Open VS Code once/);
  });

  it('takes no node from the working folder', async () => {
    writeBundle('a');
    await install({ runtime: at('moved/code') });
    fs.writeFileSync(at('node'), '#!/bin/sh\necho planted', { mode: 0o755 });
    const env = { PATH: `:.:${path.dirname(process.execPath)}` };
    const { stdout } = spawnSync(launcherPath(data()), { cwd: at(), env, encoding: 'utf8' });
    assert.match(stdout, /"label":"a"/);
  });

  it('has a twin for Git Bash on Windows, which leaves hooks to the bridge', () => {
    writeBundle('a');
    const dataFolder = "C:\\Users\\O'Neil & $co\\.socratic-shell";
    const runtime = process.execPath.replaceAll('/', '\\');
    const target = {
      version: '1.2.3',
      runtime,
      bridge: at('dist/bridge.js'),
      dataFolder,
      hookScript: 'exit 9',
    };
    const script = windows.launcher.companions!(target).get(`${dataFolder}\\bin\\socratic-shell`)!;
    const args = ['hook', 'two words'];
    const { stdout } = spawnSync('/bin/bash', ['-c', script, 'socratic-shell', ...args], {
      env: { PATH: '' },
    });
    const reported = JSON.parse(String(stdout));
    assert.deepEqual([reported.args, reported.env.SOCRATIC_SHELL_DATA], [args, dataFolder]);
  });

  it('is left alone when nothing has changed, and replaced whole when it is damaged', async () => {
    writeBundle('a');
    await install();
    const inode = () => fs.statSync(launcherPath(data())).ino;
    const first = inode();
    await install();
    assert.equal(inode(), first);
    fs.writeFileSync(launcherPath(data()), 'rubbish');
    await install();
    assert.notEqual(inode(), first);
    fs.chmodSync(launcherPath(data()), 0o600);
    await install();
    assert.equal(report().label, 'a');
  });

  it('stays with a later release for as long as that works', async () => {
    writeBundle('later');
    await install({ version: '1.10.0' });
    writeBundle('earlier');
    await install();
    assert.equal(report().label, 'later');
    fs.rmSync(data('lib'), { recursive: true });
    await install();
    assert.equal(report().label, 'earlier');
  });

  it('keeps the three latest copies of the bridge', async () => {
    for (const minor of [1, 2, 3, 4, 5]) {
      writeBundle(String(minor));
      await install({ version: `1.${minor}.0` });
      const copy = fs.readdirSync(data('lib')).find((name) => name.startsWith(`1.${minor}.0-`))!;
      fs.utimesSync(data('lib', copy), minor, minor);
    }
    assert.deepEqual(
      fs.readdirSync(data('lib')).map((name) => name.split('-')[0]),
      ['1.3.0', '1.4.0', '1.5.0'],
    );
    assert.equal(report().label, '5');
  });

  it("takes no other window's copy away as it puts back its own", async () => {
    const faults = new StorageFaults(data(), console);
    const kept = new DataFolder(data(), faults);
    try {
      const own = {
        bundleFolder: at('own'),
        dataFolder: data(),
        runtime: process.execPath,
        version: '1.9.0',
      };
      writeBundle('own');
      const [, bridge] = await install();
      fs.cpSync(path.dirname(bridge), own.bundleFolder, { recursive: true });
      fs.rmSync(data('lib'), { recursive: true });
      await kept.keep(own);
      const [copy] = fs.readdirSync(data('lib'));
      for (const other of ['a', 'b', 'c'])
        fs.cpSync(data('lib', copy), data('lib', other), { recursive: true });
      fs.rmSync(data('lib', copy), { recursive: true });
      await waitFor('its copy', () => fs.existsSync(data('lib', copy, 'bridge.js')));
      assert.deepEqual(fs.readdirSync(data('lib')).sort(), [copy, 'a', 'b', 'c']);
    } finally {
      kept.dispose();
      faults.dispose();
    }
  });
});

describe('a percent sign in a Windows home, which Wine cannot run', () => {
  const dataFolder = 'C:\\Users\\%OS%';

  it('is doubled in the launcher', () => {
    const paths = { runtime: 'C:\\C.exe', bridge: `${dataFolder}\\b.js`, dataFolder };
    const script = windows.launcher.script({ ...paths, hookScript: '', version: '1.2.3' });
    assert.ok(script.includes('\r\nset "_bridge=C:\\Users\\%%OS%%\\b.js"\r\n'));
    assert.equal(versionOfLauncher(script), '1.2.3');
  });

  it("gets a caret on cmd's command line", () => {
    const [, ...args] = windows.launcher.commandLine(`${dataFolder}\\s.cmd`, 'mcp');
    assert.deepEqual(args, ['/d', '/v:off', '/c', 'C:\\Users\\^%OS^%\\s.cmd', 'mcp']);
  });
});
