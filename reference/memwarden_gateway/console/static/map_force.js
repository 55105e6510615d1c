// Edges pull and nodes push. Barnes and Hut's tree lets a far crowd push as one body.
const PUSH = 0.16;
const LENGTH = 1.7;
const BETWEEN_CLUSTERS = 0.15;
const GRAVITY = 0.028;
const FRICTION = 0.62;
const COOLING = 0.975;
const AT_REST = 0.01;
const FAR_ENOUGH = 1.5;
const SMALLEST_CELL = 0.01;

function cell(nodes, left, top, size) {
  let x = 0, y = 0;
  for (const node of nodes) {
    x += node.x;
    y += node.y;
  }
  const parts = [];
  if (nodes.length > 1 && size > SMALLEST_CELL) {
    const half = size / 2, quarters = [[], [], [], []];
    for (const node of nodes) quarters[(node.x >= left + half) + 2 * (node.y >= top + half)].push(node);
    quarters.forEach((quarter, at) => {
      if (quarter.length) parts.push(cell(quarter, left + (at & 1) * half, top + (at >> 1) * half, half));
    });
  }
  return { x: x / nodes.length, y: y / nodes.length, mass: nodes.length, size, parts };
}

function push(node, from, strength) {
  const dx = node.x - from.x, dy = node.y - from.y, squared = dx * dx + dy * dy;
  if (from.parts.length && from.size * from.size > FAR_ENOUGH * squared) {
    for (const part of from.parts) push(node, part, strength);
    return;
  }
  const force = (strength * from.mass) / (squared + 0.1);
  node.vx += dx * force;
  node.vy += dy * force;
}

export function boundsOf(nodes) {
  let left = Infinity, right = -Infinity, top = Infinity, bottom = -Infinity;
  for (const { x, y } of nodes) {
    left = Math.min(left, x);
    right = Math.max(right, x);
    top = Math.min(top, y);
    bottom = Math.max(bottom, y);
  }
  return { left, right, top, bottom };
}

// Each step of this moves the nodes a little, until they rest. `aspect` is the canvas's width over its height.
export function* settle(nodes, edges, aspect) {
  for (const node of nodes) node.vx = node.vy = 0;
  const start = boundsOf(nodes), middleX = (start.left + start.right) / 2, middleY = (start.top + start.bottom) / 2;
  for (let heat = 1; heat > AT_REST; heat *= COOLING) {
    const { left, right, top, bottom } = boundsOf(nodes);
    const tree = cell(nodes, left, top, Math.max(right - left, bottom - top));
    for (const node of nodes) push(node, tree, PUSH * heat);
    for (const { source, target, kind } of edges) {
      const dx = target.x - source.x, dy = target.y - source.y, distance = Math.sqrt(dx * dx + dy * dy) || 1;
      // A long edge pulls no harder than a short one, or a single link would drag two clusters into one.
      const stretch = Math.min(distance - LENGTH, 3 * LENGTH) / distance;
      const strength = kind === "similarity" && source.cluster !== target.cluster ? BETWEEN_CLUSTERS : 1;
      const pull = (stretch * heat * 0.5 * strength) / Math.min(source.edges.length, target.edges.length);
      const share = source.edges.length / (source.edges.length + target.edges.length);
      target.vx -= dx * pull * share;
      target.vy -= dy * pull * share;
      source.vx += dx * pull * (1 - share);
      source.vy += dy * pull * (1 - share);
    }
    for (const node of nodes) {
      node.vx = (node.vx - ((node.x - middleX) * GRAVITY * heat) / Math.sqrt(aspect)) * FRICTION;
      node.vy = (node.vy - (node.y - middleY) * GRAVITY * heat * Math.sqrt(aspect)) * FRICTION;
      node.x += node.vx;
      node.y += node.vy;
    }
    yield;
  }
}

export function* goHome(nodes) {
  for (let left = 24; left > 0; left--) {
    const part = Math.max(1 / left, 0.2);
    for (const node of nodes) {
      node.x += (node.homeX - node.x) * part;
      node.y += (node.homeY - node.y) * part;
    }
    yield;
  }
}
