// This file is preloaded into a program that Docket is compared with, so that it listens and connects only on loopback.
const net = require('node:net');

const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, Number(port?.port ?? port), '127.0.0.1', ...rest.filter((one) => typeof one === 'function'));
};

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const { host = 'localhost' } = Object(args.flat()[0]);
  if (host !== '127.0.0.1' && host !== 'localhost') throw new Error(`Not loopback: ${host}`);
  return connect.apply(this, args);
};
