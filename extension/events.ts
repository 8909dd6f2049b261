export { Emitter, type Disposable, type Event } from 'vscode-jsonrpc/node';
