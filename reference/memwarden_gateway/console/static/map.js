// The Map page: loads the map, and joins its controls to the canvas. Text goes in only as text.
import { Camera, followGestures } from "./map_camera.js";
import { boundsOf, goHome, settle } from "./map_force.js";
import { Painter } from "./map_painter.js";

const NAMES = { unrelated: "Other", redacted: "Masked" };
const CAPTION_CHARACTERS = 36;
const MATCHES_LISTED = 6;
const PAN_PIXELS = 60;
const REACH_PIXELS = 14;
const STILL_AFTER_MILLISECONDS = 150;

const root = document.getElementById("map");
const part = (selector) => root.querySelector(selector);
const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const plain = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const addressOf = (node) => `${root.dataset.memory}?${new URLSearchParams({ id: node.facts.memory_id })}`;
const element = (name, properties) => Object.assign(document.createElement(name), properties);

function linked(map) {
  // The layout is wide, so an upright screen gets it on its side.
  if (innerHeight > innerWidth) for (const node of map.nodes) [node.x, node.y] = [node.y, node.x];
  for (const cluster of map.clusters) {
    const name = NAMES[cluster.kind] ?? cluster.terms[0] ?? "Topic";
    Object.assign(cluster, { name, label: cluster.terms.join(" · ") || name, nodes: [], edges: [] });
  }
  map.nodes = map.nodes.map(({ x, y, cluster, ...facts }) => {
    const letters = [...(facts.text ?? "")];
    const caption = letters.length > CAPTION_CHARACTERS ? `${letters.slice(0, CAPTION_CHARACTERS).join("")}…` : facts.text;
    const words = plain(`${facts.text ?? ""} ${facts.subject.id} ${facts.memory_id}`);
    const title = facts.text ?? `Masked ${facts.type.replace("_", " ")}`;
    // Nodes of one shape keep the loops over them fast.
    return { x, y, homeX: x, homeY: y, vx: 0, vy: 0, screenX: 0, screenY: 0, weight: 1, edges: [], cluster, facts, caption, words, title };
  });
  for (const node of map.nodes) map.clusters[node.cluster].nodes.push(node);
  // A similarity within a cluster is kept with that cluster.
  map.spanning = { similarity: [], lineage: [], relationship: [] };
  for (const edge of map.edges) {
    for (const end of ["source", "target"]) (edge[end] = map.nodes[edge[end]]).edges.push(edge);
    const isWithin = edge.kind === "similarity" && edge.source.cluster === edge.target.cluster;
    (isWithin ? map.clusters[edge.source.cluster].edges : map.spanning[edge.kind]).push(edge);
  }
  for (const node of map.nodes) node.weight = Math.min(0.7 + 0.08 * node.edges.length, 1.5);
  return map;
}

function suggestSubjects(subjects) {
  const kind = document.querySelector("select[name=kind]");
  const suggest = () => {
    const ids = new Set(subjects.filter((subject) => subject.kind === kind.value).map((subject) => subject.id));
    document.getElementById("subjects").replaceChildren(...[...ids].sort().map((value) => element("option", { value })));
  };
  kind.addEventListener("change", suggest);
  suggest();
}

function show(map) {
  const canvas = part("canvas"), tip = part(".tip"), search = part("input[type=search]");
  const camera = new Camera(), painter = new Painter(canvas, camera, map);
  const state = { view: "galaxy", lit: null, chosen: null, cluster: null };
  let motion = null, isFrameDue = false, stillness = null;

  function frame() {
    isFrameDue = false;
    if (motion?.next().done) motion = null;
    if (camera.isFollowing) camera.fit(boundsOf(map.nodes));
    painter.paint({ ...state, isMoving: Boolean(motion) || stillness !== null });
    if (state.chosen) placeTip(state.chosen);
    root.ariaBusy = String(Boolean(motion));
    if (motion) redraw();
  }

  function redraw() {
    if (!isFrameDue) requestAnimationFrame(frame);
    isFrameDue = true;
  }

  function moved() {
    clearTimeout(stillness);
    stillness = setTimeout(() => {
      stillness = null;
      redraw();
    }, STILL_AFTER_MILLISECONDS);
    redraw();
  }

  function placeTip({ screenX, screenY }) {
    const x = Math.max(8, Math.min(screenX + 14, camera.width - tip.offsetWidth - 8));
    const y = screenY + tip.offsetHeight + 26 > camera.height ? screenY - tip.offsetHeight - 16 : screenY + 16;
    tip.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
  }

  function choose(node) {
    if (node === state.chosen) return;
    state.chosen = node;
    tip.hidden = !node;
    canvas.classList.toggle("pointing", Boolean(node));
    if (node) {
      const { subject, type, sensitivity, state: standing, created_at: createdAt } = node.facts;
      const facts = [subject.id, type.replace("_", " "), sensitivity, standing, createdAt.slice(0, 10)];
      tip.firstChild.textContent = node.title;
      tip.lastChild.textContent = facts.filter((fact) => fact !== "active").join(" · ");
    }
    redraw();
  }

  function nodeAt(x, y) {
    let nearest = null, least = REACH_PIXELS;
    for (const node of map.nodes) {
      const distance = Math.hypot(node.screenX - x, node.screenY - y);
      if (distance < least) [nearest, least] = [node, distance];
    }
    return nearest;
  }

  function step(by) {
    const nodes = state.lit ? [...state.lit] : map.clusters.flatMap((cluster) => cluster.nodes);
    if (!nodes.length) return;
    const place = nodes.indexOf(state.chosen);
    choose(nodes.at(place < 0 ? Math.min(by, 0) : (place + by) % nodes.length));
    camera.bringIntoSight(state.chosen);
  }

  function matchOf(node) {
    const link = element("a", { href: addressOf(node), textContent: node.title, dir: "auto" });
    link.onmouseenter = link.onfocus = () => choose(node);
    link.onmouseleave = link.onblur = () => choose(null);
    const item = element("li");
    item.append(link);
    return item;
  }

  function highlight() {
    const words = plain(search.value).split(/\s+/).filter(Boolean);
    const found = (state.cluster ?? map).nodes.filter((node) => words.every((word) => node.words.includes(word)));
    state.lit = words.length || state.cluster ? new Set(found) : null;
    part(".matches").hidden = !words.length;
    part(".matches small").textContent = found.length ? counted(found.length, "match", "matches") : "No match. Try fewer words.";
    part(".matches ul").replaceChildren(...found.slice(0, MATCHES_LISTED).map(matchOf));
    for (const cluster of map.clusters) cluster.button.ariaPressed = String(cluster === state.cluster);
    redraw();
  }

  function setView(view) {
    state.view = view;
    for (const button of root.querySelectorAll("[data-view]")) button.ariaPressed = String(button.dataset.view === view);
    motion = view === "force" ? settle(map.nodes, map.edges, camera.width / camera.height) : goHome(map.nodes);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) Array.from(motion);
    camera.isFollowing = true;
    root.ariaBusy = "true";
    redraw();
  }

  function recolour() {
    painter.takeColours(root);
    for (const cluster of map.clusters) cluster.button.style.setProperty("--ink", cluster.colour);
    redraw();
  }

  const keys = {
    ArrowLeft: () => camera.pan(PAN_PIXELS, 0),
    ArrowRight: () => camera.pan(-PAN_PIXELS, 0),
    ArrowUp: () => camera.pan(0, PAN_PIXELS),
    ArrowDown: () => camera.pan(0, -PAN_PIXELS),
    "+": () => camera.zoom(1.4),
    "=": () => camera.zoom(1.4),
    "-": () => camera.zoom(1 / 1.4),
    0: () => (camera.isFollowing = true),
    n: () => step(1),
    p: () => step(-1),
    Enter: () => state.chosen && location.assign(addressOf(state.chosen)),
    Escape: () => choose(null),
  };
  canvas.addEventListener("keydown", (event) => {
    const act = keys[event.key] ?? keys[event.key.toLowerCase()];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
    redraw();
  });
  root.addEventListener("click", ({ target }) => {
    const { key, view } = target.closest("button")?.dataset ?? {};
    if (key) keys[key]();
    if (view) setView(view);
    redraw();
  });
  followGestures(canvas, camera, {
    moved,
    pointed: (x, y) => choose(nodeAt(x, y)),
    tapped(event) {
      const node = nodeAt(event.offsetX, event.offsetY);
      // A finger cannot hover, so its first tap shows the memory and its second opens it.
      if (!node || node !== state.chosen) choose(node);
      else if (event.ctrlKey || event.metaKey) open(addressOf(node));
      else location.assign(addressOf(node));
    },
  });
  search.addEventListener("input", highlight);
  addEventListener("themechange", recolour);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", recolour);
  new ResizeObserver(() => {
    [camera.width, camera.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [camera.width * devicePixelRatio, camera.height * devicePixelRatio];
    redraw();
  }).observe(canvas);

  for (const cluster of map.clusters) {
    cluster.button = element("button", { type: "button", title: cluster.label, ariaPressed: "false" });
    cluster.button.append(element("bdi", { textContent: cluster.name }), element("span", { textContent: cluster.nodes.length }));
    cluster.button.onclick = () => {
      state.cluster = state.cluster === cluster ? null : cluster;
      highlight();
    };
    part(".topics").append(cluster.button);
  }
  suggestSubjects(map.nodes.map((node) => node.facts.subject));
  const extent = counted(map.nodes.length, "memory", "memories");
  const basis = map.basis === "terms" ? "the words that they share" : "their embeddings";
  part("#extent").textContent = map.is_partial
    ? `Only the newest ${extent}, placed by ${basis}. Name a subject to see older ones.`
    : `${extent}, placed by ${basis}`;
  part(".sky").hidden = part("footer").hidden = false;
  recolour();
}

try {
  const response = await fetch(root.dataset.source);
  if (response.status === 401) throw new Error("Your session has ended. Load the page again to sign in.");
  const map = await response.json();
  if (!response.ok) throw new Error(map.message);
  if (map.nodes.length) show(linked(map));
  else [part("#nothing").hidden, root.ariaBusy] = [false, "false"];
  part("#waiting").hidden = true;
} catch (error) {
  part("#waiting p").textContent = `The map could not be drawn. ${error.message}`;
  root.ariaBusy = "false";
}
