// Drawing and reshaping with Terra Draw, which is loaded when it is first needed.

const WHITE = /** @type {const} */ ("#ffffff");
const BLUE = /** @type {const} */ ("#1d5fd6");

/** @param {import("maplibre-gl").Map} map */
async function open(map) {
  const [terra, { TerraDrawMapLibreGLAdapter }] = await Promise.all([
    import("/vendor/terra-draw.mjs"),
    import("/vendor/terra-draw-maplibre-gl-adapter.mjs"),
  ]);
  const coordinates = { midpoints: { draggable: true }, draggable: true, deletable: true };
  return new terra.TerraDraw({
    adapter: new TerraDrawMapLibreGLAdapter({ map, coordinatePrecision: 9 }),
    modes: [
      new terra.TerraDrawPolygonMode({
        pointerDistance: 12,
        styles: { outlineColor: WHITE, outlineWidth: 2, fillOpacity: 0.15 },
      }),
      new terra.TerraDrawLineStringMode({
        pointerDistance: 12,
        styles: { lineStringColor: WHITE, lineStringWidth: 2 },
      }),
      new terra.TerraDrawSelectMode({
        pointerDistance: 12,
        allowManualDeselection: false,
        keyEvents: null,
        flags: {
          polygon: { feature: { validation: terra.ValidateNotSelfIntersecting, coordinates } },
        },
        styles: {
          selectedPolygonOutlineColor: WHITE,
          selectedPolygonOutlineWidth: 2,
          selectedPolygonFillOpacity: 0.1,
          selectionPointColor: BLUE,
          selectionPointOutlineColor: WHITE,
          midPointColor: WHITE,
        },
      }),
    ],
  });
}

export class ShapeEditor {
  #map;
  #send;
  /** @type {ReturnType<typeof open> | undefined} */
  #opening;
  /** @type {import("terra-draw").TerraDraw | undefined} */
  #draw;
  /** The press that ends a drawing must not also count as a click on the map. */
  tookLastPress = false;

  /**
   * @param {import("maplibre-gl").Map} map
   * @param {(event: object) => void} send
   */
  constructor(map, send) {
    this.#map = map;
    this.#send = send;
    const notePress = () => (this.tookLastPress = Boolean(this.#draw?.enabled));
    map.getContainer().addEventListener("pointerdown", notePress, { capture: true });
  }

  /** @type {(mode: string, polygon: string) => Promise<void>} */
  async edit(mode, polygon) {
    if (!mode && !this.#opening) return;
    this.#opening ??= open(this.#map).then((draw) => {
      draw.on("finish", (id, { action }) => {
        if (action === "draw")
          this.#send({ type: "drawn", geometry: draw.getSnapshotFeature(id)?.geometry });
      });
      return draw;
    });
    const draw = (this.#draw = await this.#opening);
    if (draw.enabled) draw.stop();
    this.#map.getContainer().toggleAttribute("data-shaping", Boolean(mode));
    if (!mode) return;
    draw.start();
    draw.setMode(mode);
    if (!polygon) return;
    const [{ id }] = draw.addFeatures([
      { type: "Feature", properties: { mode: "polygon" }, geometry: JSON.parse(polygon) },
    ]);
    if (id !== undefined && draw.hasFeature(id)) draw.selectFeature(id);
  }

  edited() {
    const shapes = this.#draw?.enabled ? this.#draw.getSnapshot() : [];
    return JSON.stringify(
      shapes.find(({ geometry }) => geometry.type === "Polygon")?.geometry ?? null,
    );
  }
}
