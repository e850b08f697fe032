// A drag of the mouse that draws a box, and does not move the map.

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
  map.on("mousedown", (event) => {
    start = isOn() && event.originalEvent.button === 0 ? event : undefined;
    isDragging = false;
    start?.preventDefault();
  });
  map.on("mousemove", ({ point }) => {
    if (!start || isDragging || point.dist(start.point) < LEAST_PIXELS) return;
    isDragging = true;
    send({ type: "drag_started", at: start.lngLat.toArray() });
  });
  map.on("mouseup", ({ lngLat }) => {
    if (start && isDragging)
      send({ type: "dragged", from: start.lngLat.toArray(), to: lngLat.toArray() });
    start = undefined;
  });
}
