// Draws one frame of the map.
import { boundsOf } from "./map_force.js";

const TURN = 2 * Math.PI;
const HUES = [182, 292, 62, 245, 8, 138, 332, 95, 215, 36];
const GLOW_PIXELS = 128;
const DIMMED = 0.14;
const MANY_EDGES = 1500;
const TEXT_FROM_SCALE = 30;
const LABEL_MARGIN = 5;
const LABEL_OVERHANG = 5;

function glowOf(ink) {
  const sprite = new OffscreenCanvas(GLOW_PIXELS, GLOW_PIXELS), pen = sprite.getContext("2d"), half = GLOW_PIXELS / 2;
  const fade = pen.createRadialGradient(half, half, 0, half, half, half);
  for (let step = 0; step <= 8; step++) fade.addColorStop(step / 8, ink((1 - step / 8) ** 2));
  pen.fillStyle = fade;
  pen.fillRect(0, 0, GLOW_PIXELS, GLOW_PIXELS);
  return sprite;
}

export class Painter {
  constructor(canvas, camera, map) {
    Object.assign(this, { canvas, camera, map, pen: canvas.getContext("2d") });
  }

  takeColours(root) {
    const style = getComputedStyle(root), theme = document.documentElement.dataset.theme;
    const markOf = (name) => getComputedStyle(root.querySelector(`.marks .${name}`), "::before").color;
    this.isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    this.font = style.fontFamily;
    this.text = style.color;
    this.sky = getComputedStyle(this.canvas.parentElement).backgroundColor;
    this.edgeColours = Object.fromEntries(["similarity", "lineage", "relationship"].map((kind) => [kind, markOf(kind)]));
    this.map.clusters.forEach((cluster, number) => {
      const lightness = (this.isDark ? 0.8 : 0.6) - 0.09 * Math.floor(number / HUES.length);
      const chroma = cluster.kind === "topic" ? 0.135 : 0.015;
      const ink = (alpha) => `oklch(${lightness} ${chroma} ${HUES[number % HUES.length]} / ${alpha})`;
      Object.assign(cluster, { colour: ink(1), glow: glowOf(ink) });
    });
  }

  // `lit` is the set of nodes to pick out, if any, and `chosen` the one that is pointed at.
  paint({ view, lit, chosen, isMoving }) {
    const { pen, camera, map } = this;
    for (const node of map.nodes) {
      node.screenX = node.x * camera.scale + camera.x;
      node.screenY = node.y * camera.scale + camera.y;
    }
    this.radius = Math.min(1.1 + camera.scale * 0.17, 7);
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, camera.width, camera.height);
    const boxes = map.clusters.map((cluster) => boundsOf(cluster.nodes));
    if (view === "galaxy") this.#glows(boxes, lit);
    const faintness = (view === "force" ? 0.42 : 0.13) * (lit ? 0.3 : 1);
    // Thousands of faint lines are most of a frame's cost, and are not missed while the map moves.
    if (!isMoving || map.edges.length < MANY_EDGES) {
      if (view === "force") this.#lines(map.spanning.similarity, this.edgeColours.similarity, faintness / 5);
      for (const cluster of map.clusters) this.#lines(cluster.edges, cluster.colour, faintness);
    }
    for (const kind of ["relationship", "lineage"]) {
      this.#arcs(map.spanning[kind], kind, lit ? DIMMED : view === "force" ? 0.85 : 0.4);
    }
    for (const cluster of map.clusters) this.#dots(cluster, lit);
    if (chosen) this.#choice(chosen);
    this.#labels(boxes, view, lit);
  }

  #glows(boxes, lit) {
    const { pen, camera } = this;
    pen.globalAlpha = (this.isDark ? 0.4 : 0.3) * (lit ? 0.35 : 1);
    this.map.clusters.forEach((cluster, number) => {
      const { left, right, top, bottom } = boxes[number], reach = cluster.radius * 1.7 * camera.scale;
      const x = ((left + right) / 2) * camera.scale + camera.x, y = ((top + bottom) / 2) * camera.scale + camera.y;
      pen.drawImage(cluster.glow, x - reach, y - reach, 2 * reach, 2 * reach);
    });
  }

  #lines(edges, colour, alpha) {
    const { pen } = this;
    // A line of one device pixel is drawn many times faster than a wider one.
    Object.assign(pen, { strokeStyle: colour, globalAlpha: Math.min(1, alpha * devicePixelRatio), lineWidth: 1 / devicePixelRatio });
    pen.beginPath();
    for (const { source, target } of edges) {
      pen.moveTo(source.screenX, source.screenY);
      pen.lineTo(target.screenX, target.screenY);
    }
    pen.stroke();
  }

  #arcs(edges, kind, alpha) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: this.edgeColours[kind], globalAlpha: alpha, lineWidth: 1 });
    pen.setLineDash(kind === "relationship" ? [4, 4] : []);
    pen.beginPath();
    for (const { source: from, target: to } of edges) {
      const dx = to.screenX - from.screenX, dy = to.screenY - from.screenY;
      pen.moveTo(from.screenX, from.screenY);
      pen.quadraticCurveTo(from.screenX + dx / 2 - dy / 6, from.screenY + dy / 2 + dx / 6, to.screenX, to.screenY);
    }
    pen.stroke();
    pen.setLineDash([]);
  }

  #dots(cluster, lit) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: cluster.colour, strokeStyle: cluster.colour, lineWidth: 1 });
    for (const node of cluster.nodes) {
      if (!this.#isInSight(node)) continue;
      const isLit = lit?.has(node), radius = this.radius * node.weight * (isLit ? 1.25 : 1);
      pen.globalAlpha = lit && !isLit ? DIMMED : 1;
      if (isLit) pen.drawImage(cluster.glow, node.screenX - 3 * radius, node.screenY - 3 * radius, 6 * radius, 6 * radius);
      pen.beginPath();
      pen.arc(node.screenX, node.screenY, radius, 0, TURN);
      if (node.facts.state === "expired") pen.stroke();
      else pen.fill();
    }
  }

  #choice(node) {
    const { pen } = this, ofKind = (kind) => node.edges.filter((edge) => edge.kind === kind);
    this.#lines(ofKind("similarity"), this.text, 0.7);
    for (const kind of ["relationship", "lineage"]) this.#arcs(ofKind(kind), kind, 1);
    Object.assign(pen, { strokeStyle: this.text, globalAlpha: 1 });
    for (const each of new Set([node, ...node.edges.flatMap(({ source, target }) => [source, target])])) {
      pen.lineWidth = each === node ? 2 : 1;
      pen.beginPath();
      pen.arc(each.screenX, each.screenY, this.radius * each.weight + (each === node ? 4 : 2), 0, TURN);
      pen.stroke();
    }
  }

  #labels(boxes, view, lit) {
    const { pen, camera, map } = this, taken = [];
    const write = (text, x, y, colour) => {
      const half = pen.measureText(text).width / 2 + LABEL_MARGIN;
      if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 18)) return;
      taken.push({ x, y, half });
      pen.fillStyle = colour;
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    };
    Object.assign(pen, { textAlign: "center", strokeStyle: this.sky, lineWidth: 3, lineJoin: "round" });
    pen.font = `600 13px ${this.font}`;
    map.clusters.forEach((cluster, number) => {
      // By force, memories without edges scatter, and have no one place to name.
      if (view === "force" && cluster.kind !== "topic") return;
      const { left, right, top } = boxes[number];
      // A label that is wider than its share of the map would crowd out its neighbour's.
      const room = view === "force" ? Math.max(right - left, 2 * cluster.radius) : 2 * cluster.radius + LABEL_OVERHANG;
      const fits = (text) => pen.measureText(text).width < room * camera.scale - 2 * LABEL_MARGIN;
      const label = [cluster.label, cluster.terms.slice(0, 2).join(" · ")].find(fits) || cluster.name;
      const [x, y] = view === "force" ? middleOf(cluster.nodes) : [(left + right) / 2, top];
      pen.globalAlpha = lit && !cluster.nodes.some((node) => lit.has(node)) ? 0.3 : 1;
      const lift = view === "force" ? -4 : this.radius + 9;
      write(label, x * camera.scale + camera.x, y * camera.scale + camera.y - lift, this.text);
    });
    if (camera.scale < TEXT_FROM_SCALE && (map.nodes.length > 20 || view === "force")) return;
    Object.assign(pen, { font: `11.5px ${this.font}`, globalAlpha: 0.85 });
    for (const node of lit ?? map.nodes) {
      if (node.caption && this.#isInSight(node)) write(node.caption, node.screenX, node.screenY + this.radius + 15, this.text);
    }
  }

  #isInSight({ screenX, screenY }) {
    return screenX > -20 && screenY > -20 && screenX < this.camera.width + 20 && screenY < this.camera.height + 20;
  }
}

function middleOf(nodes) {
  return ["x", "y"].map((axis) => nodes.reduce((sum, node) => sum + node[axis], 0) / nodes.length);
}
