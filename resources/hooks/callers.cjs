// Says who makes a call, so that agents at work in one process get a run each: see capture/attribution.py.
// Node has no tasks, so an agent is known by the browser context that it used last.
'use strict';
const { AsyncLocalStorage } = require('node:async_hooks');
const { settings } = require('./gateway.cjs');

const DEEPEST = 16;
const FIRST_AGENT = 'first';
const agents = new AsyncLocalStorage();
const ownProcess = [...(settings.caller ?? []).slice(0, DEEPEST), String(process.pid)];

const caller = (agent = agents.getStore()) => (agent ? [...ownProcess, agent] : ownProcess);

/** Whatever the program awaits next is this agent's. */
const actAs = (agent) => (agents.enterWith(agent), caller(agent));

module.exports = { FIRST_AGENT, ownProcess, caller, actAs };
