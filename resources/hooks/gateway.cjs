// The way to the `webtools debug` that started this program: see gateway.py and hook_state.py there.
'use strict';
const fs = require('node:fs');
const net = require('node:net');

const GREETING_BYTES = 1024;
const settings = JSON.parse(process.env.WEBTOOLS_TAP ?? '{}');

function connect(hello) {
  const socket = net.connect({ host: '127.0.0.1', port: settings.port, noDelay: true });
  socket.write(JSON.stringify({ token: settings.token, ...hello }).padEnd(GREETING_BYTES));
  return socket.on('error', () => socket.destroy());
}

function readState() {
  try {
    const state = fs.readFileSync(settings.state);
    return { heldUntil: state.readDoubleLE(16) * 1000, intercepts: state[24] === 1, replays: state[25] === 1 };
  } catch {
    return { heldUntil: 0, intercepts: false, replays: false }; // the debugger has gone
  }
}

module.exports = { settings, connect, readState };
