// Which part of the map the canvas shows, and the gestures that change it.
const MARGIN = { top: 84, side: 56, bottom: 40 };
const CLOSEST = 90;
const LARGEST_FIT = 26;
const DRAG_PIXELS = 5;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  fittedScale = 1;
  width = 0;
  height = 0;
  // Until the person moves it, it keeps the whole map in sight.
  isFollowing = true;

  fit({ left, right, top, bottom }) {
    const side = Math.min(MARGIN.side, this.width / 12);
    const across = (this.width - 2 * side) / (right - left || 1);
    const down = (this.height - MARGIN.top - MARGIN.bottom) / (bottom - top || 1);
    this.scale = this.fittedScale = Math.max(0.1, Math.min(across, down, LARGEST_FIT));
    this.x = (this.width - (left + right) * this.scale) / 2;
    this.y = (this.height + MARGIN.top - MARGIN.bottom - (top + bottom) * this.scale) / 2;
  }

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.isFollowing = false;
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const scale = Math.min(Math.max(this.scale * factor, this.fittedScale / 3), CLOSEST);
    const change = 1 - scale / this.scale;
    this.scale = scale;
    this.pan((x - this.x) * change, (y - this.y) * change);
  }

  bringIntoSight({ screenX, screenY }) {
    const isInSight = screenX > 0 && screenX < this.width && screenY > 0 && screenY < this.height;
    if (!isInSight) this.pan(this.width / 2 - screenX, this.height / 2 - screenY);
  }
}

export function followGestures(canvas, camera, { moved, pointed, tapped }) {
  const fingers = new Map();
  let travelled = 0;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    travelled = fingers.size ? Infinity : 0;
    fingers.set(event.pointerId, [event.offsetX, event.offsetY]);
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!fingers.has(pointerId)) return pointed(x, y);
    const [lastX, lastY] = fingers.get(pointerId);
    travelled += Math.hypot(x - lastX, y - lastY);
    fingers.set(pointerId, [x, y]);
    if (travelled <= DRAG_PIXELS) return;
    const other = [...fingers].find(([id]) => id !== pointerId)?.[1];
    if (other) {
      const spread = Math.hypot(x - other[0], y - other[1]) / (Math.hypot(lastX - other[0], lastY - other[1]) || 1);
      camera.zoom(spread, ...other);
    } else {
      camera.pan(x - lastX, y - lastY);
    }
    moved();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (fingers.delete(event.pointerId) && travelled <= DRAG_PIXELS) tapped(event);
  });
  canvas.addEventListener("pointercancel", (event) => fingers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && pointed(-Infinity, -Infinity));
  const onWheel = (event) => {
    event.preventDefault();
    // A pinch on a trackpad comes as a wheel with Ctrl, in small steps.
    const rate = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
    camera.zoom(Math.exp(-event.deltaY * rate), event.offsetX, event.offsetY);
    moved();
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
