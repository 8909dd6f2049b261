/** Programs that run the lines they are given. None of them is ever taken for an agent. */
export const SHELL_NAMES: readonly string[] = [
  ...['sh', 'ash', 'dash', 'bash', 'rbash', 'zsh', 'ksh', 'ksh93', 'mksh', 'csh', 'tcsh', 'fish', 'busybox'],
  ...['nu', 'elvish', 'xonsh', 'yash', 'osh', 'ysh', 'pwsh', 'powershell', 'cmd'],
];

/** "C:\bin\Node.exe" and a login shell's "-bash" give "node" and "bash". */
export function programName(command: string): string {
  return (command.split(/[\\/]/).pop() ?? '')
    .toLowerCase()
    .replace(/^-/, '')
    .replace(/\.(exe|cmd|[cm]?js)$/, '');
}

export function isShell(name: string, commandLine: readonly string[] = []): boolean {
  return [name, commandLine[0] ?? ''].some((command) =>
    SHELL_NAMES.includes(programName(command).replace(/-\d[\d.]*$/, '')),
  );
}

/** Whether a shell's command line names a command or a script, so that it reads no prompt. */
export function runsGivenCommand(commandLine: readonly string[]): boolean {
  const args = commandLine.slice(1);
  if (args.some((arg) => /^(-i|-s|-noexit|\/k)$/i.test(arg))) return false;
  return args.some(
    (arg, index) =>
      /^(-[a-z]*c|\/c|-command)$/i.test(arg) ||
      (!arg.startsWith('-') && !/^(--init-file|--rcfile|--init-command|-o)$/.test(args[index - 1] ?? '')),
  );
}
