import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export type AlertKind = 'sound' | 'notification';
type Command = readonly [program: string, ...args: string[]];

const TITLE = 'Socratic Shell';
const TEXT_VARIABLE = 'SOCRATIC_SHELL_ALERT';
const POWERSHELL = ['powershell.exe', '-NoProfile', '-NonInteractive', '-Command'] as const;
const WINDOWS_BALLOON =
  'Add-Type -AssemblyName System.Windows.Forms, System.Drawing; $icon = New-Object Windows.Forms.NotifyIcon; ' +
  '$icon.Icon = [Drawing.SystemIcons]::Information; $icon.Visible = $true; ' +
  `$icon.ShowBalloonTip(5000, '${TITLE}', $env:${TEXT_VARIABLE}, 'None'); Start-Sleep 6; $icon.Dispose()`;

/** The programs to try, in order. The text is never part of a script. */
export function alertCommands(kind: AlertKind, text: string, platform: NodeJS.Platform): Command[] {
  if (platform === 'win32') {
    const sound = '[Media.SystemSounds]::Asterisk.Play(); Start-Sleep 1';
    return [[...POWERSHELL, kind === 'sound' ? sound : WINDOWS_BALLOON]];
  }
  if (platform === 'darwin') {
    if (kind === 'sound') return [['afplay', '/System/Library/Sounds/Glass.aiff']];
    const script = ['on run argv', `display notification (item 1 of argv) with title "${TITLE}"`, 'end run'];
    return [['osascript', ...script.flatMap((line) => ['-e', line]), '--', text]];
  }
  if (kind === 'notification') {
    // The body of a notification is markup, and its summary is plain text.
    return [['notify-send', `--app-name=${TITLE}`, '--', text]];
  }
  return [
    ['canberra-gtk-play', '--id=complete'],
    ['paplay', '/usr/share/sounds/freedesktop/stereo/complete.oga'],
  ];
}

/** Alerts the user on the machine that the extension runs on. Rejects if no program there can. */
export async function alertDesktop(kind: AlertKind, text: string): Promise<void> {
  const commands = alertCommands(kind, text, process.platform);
  const options = { env: { ...process.env, [TEXT_VARIABLE]: text }, timeout: 15_000, windowsHide: true };
  for (const [program, ...args] of commands) {
    const worked = await promisify(execFile)(program, args, options).then(
      () => true,
      () => false,
    );
    if (worked) return;
  }
  throw new Error(`It needs a working ${commands.map(([program]) => program).join(' or ')} on this machine.`);
}
