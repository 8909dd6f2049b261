import * as vscode from 'vscode';

/** A setting under `socraticShell.`. A value of the wrong type gives the fallback. */
export function setting(name: string, fallback: boolean): boolean;
export function setting(name: string, fallback: number): number;
export function setting(name: string, fallback: string): string;
export function setting(name: string, fallback: unknown): unknown {
  const value = vscode.workspace.getConfiguration('socraticShell').get<unknown>(name);
  return typeof value === typeof fallback ? value : fallback;
}
