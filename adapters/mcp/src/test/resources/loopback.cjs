// Preloaded: keeps a server on loopback, whatever it asks for, and prints the port that it got.
const { Server } = require('node:net');

const listen = Server.prototype.listen;
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), '127.0.0.1', () => console.log(`port ${this.address().port}`));
};
