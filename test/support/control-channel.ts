import net from 'node:net';
import { createMessageConnection, type MessageConnection } from 'vscode-jsonrpc/node';

function over(socket: net.Socket): MessageConnection {
  const connection = createMessageConnection(socket, socket);
  // Disposing rejects the requests that a killed peer will never answer.
  socket.on('close', () => connection.dispose());
  socket.on('error', () => socket.destroy());
  return connection;
}

/** The controlled program's end. The caller adds its handlers, then calls `listen()`. */
export function connectToTest(socketPath: string): MessageConnection {
  return over(net.connect(socketPath));
}

/** The test's end: a socket in its temporary folder, and the programs that have connected, oldest first. */
export class ControlServer {
  readonly peers: MessageConnection[] = [];
  private readonly sockets: net.Socket[] = [];
  private readonly server = net.createServer((socket) => {
    const connection = over(socket);
    this.onPeer?.(connection);
    connection.listen();
    this.sockets.push(socket);
    this.peers.push(connection);
  });

  constructor(
    readonly socketPath: string,
    private readonly onPeer?: (peer: MessageConnection) => void,
  ) {
    this.server.listen(socketPath);
  }

  close() {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }
}
