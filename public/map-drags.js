// A drag of the mouse that draws a box or a lasso, and does not move the map.

/** A shorter move is a click. MapLibre's own limit is the same. */
const LEAST_PIXELS = 3;

/**
 * @param {import("maplibre-gl").Map} map
 * @param {() => boolean} isOn
 * @param {(event: object) => void} send
 */
export function reportDrags(map, isOn, send) {
  /** @type {import("maplibre-gl").MapMouseEvent | undefined} */
  let start;
  let isDragging = false;
  /** @type {number[][]} */
  let path = [];
  map.on("mousedown", (event) => {
    start = isOn() && event.originalEvent.button === 0 ? event : undefined;
    isDragging = false;
    path = [event.lngLat.toArray()];
    start?.preventDefault();
  });
  map.on("mousemove", ({ point, lngLat }) => {
    if (start) path.push(lngLat.toArray());
    if (!start || isDragging || point.dist(start.point) < LEAST_PIXELS) return;
    isDragging = true;
    send({ type: "drag_started", at: start.lngLat.toArray() });
  });
  map.on("mouseup", ({ lngLat }) => {
    if (start && isDragging) send({ type: "dragged", path: [...path, lngLat.toArray()] });
    start = undefined;
  });
}
