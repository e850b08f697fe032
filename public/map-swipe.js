// A second map that shows the earlier date. It lies over the first, and is cut off at the swipe.

import * as maplibregl from "/vendor/maplibre-gl.mjs";
import { FIND_LAYERS, SHARP_TILE, style } from "./map-style.js";

export class Swipe {
  #main;
  #map;
  #element = Object.assign(document.createElement("div"), { className: "earlier", inert: true });

  /**
   * @param {maplibregl.Map} main
   * @param {string} tiles
   * @param {number} maxzoom
   */
  constructor(main, tiles, maxzoom) {
    this.tiles = tiles;
    this.#main = main;
    main.getCanvasContainer().append(this.#element);
    const earlier = {
      type: /** @type {const} */ ("raster"),
      tiles: [location.origin + tiles],
      tileSize: SHARP_TILE,
      maxzoom,
    };
    const finds = style.layers.filter(({ id }) => FIND_LAYERS.includes(id));
    this.#map = new maplibregl.Map({
      container: this.#element,
      style: {
        ...style,
        sources: { ...style.sources, earlier },
        layers: [{ id: "earlier", source: "earlier", type: "raster" }, ...finds],
      },
      maxZoom: main.getMaxZoom(),
      interactive: false,
      attributionControl: false,
    });
    this.#map.on("error", ({ error }) => console.debug(error));
    this.#map.once("style.load", () => this.copyFinds());
    main.on("move", this.#follow);
    this.#follow();
  }

  #follow = () => {
    const main = this.#main;
    this.#map.jumpTo({
      center: main.getCenter(),
      zoom: main.getZoom(),
      padding: main.getPadding(),
    });
  };

  /** @param {number} x In CSS pixels. */
  cutAt(x) {
    this.#element.style.setProperty("--cut", `${x}px`);
  }

  async copyFinds() {
    for (const name of ["outlines", "points"]) {
      const [from, to] = [this.#main, this.#map].map(
        (map) => /** @type {maplibregl.GeoJSONSource | undefined} */ (map.getSource(name)),
      );
      if (from && to) to.setData(await from.getData());
    }
    for (const id of FIND_LAYERS.filter((id) => this.#map.getLayer(id)))
      this.#map.setLayoutProperty(id, "visibility", this.#main.getLayoutProperty(id, "visibility"));
  }

  remove() {
    this.#main.off("move", this.#follow);
    this.#map.remove();
    this.#element.remove();
  }
}
