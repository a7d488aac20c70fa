// A program of its own: the MCP server that an agent starts. It only joins its standard streams to the runner's toolbox.
import { connect } from 'node:net';

const [port, token] = (process.env.DEPUTY_TOOLS ?? '').split(':');
const socket = connect(Number(port), '127.0.0.1');
socket.write(token ?? '');
process.stdin.pipe(socket).pipe(process.stdout);
socket.on('close', () => process.exit());
