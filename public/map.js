// MapLibre, for the Rust side. It decides nothing: data comes in as JSON, and events go out as JSON.

import * as maplibregl from "/vendor/maplibre-gl.mjs";
import { reportDrags } from "./map-drags.js";
import { ShapeEditor } from "./map-shapes.js";
import { FIND_LAYERS, OUTLINE_ZOOM, SHARP_TILE, style } from "./map-style.js";
import { Swipe } from "./map-swipe.js";

const CLICKABLE = ["points", "bare-points", "fills"];

// A browser opens six connections to a server. Tiles that hang must leave some for the rest.
maplibregl.setMaxParallelImageRequests(4);

/** @param {string} text MapLibre shows a credit as HTML. */
const escaped = (text) =>
  Object.assign(document.createElement("p"), { textContent: text }).innerHTML;

export class MapView {
  #map;
  #loaded;
  #popup = new maplibregl.Popup({
    closeButton: false,
    closeOnClick: false,
    focusAfterOpen: false,
    maxWidth: "none",
    offset: 44,
  });
  /** @type {string[]} */
  #imagery = [];
  #isDrawing = false;
  #dragsBoxes = false;
  #shapes;
  /** @type {Swipe | undefined} */
  #swipe;

  /**
   * @param {HTMLElement} container
   * @param {(event: string) => void} report
   */
  constructor(container, report) {
    const map = new maplibregl.Map({
      container,
      style,
      maxZoom: 23,
      maxPitch: 0,
      dragRotate: false,
      boxZoom: false,
      attributionControl: { compact: false },
    });
    this.#map = map;
    this.#loaded = map.once("style.load");
    map.touchZoomRotate.disableRotation();
    map.keyboard.disableRotation();
    map.addControl(new maplibregl.NavigationControl({ showCompass: false }), "bottom-right");
    map.addControl(new maplibregl.ScaleControl(), "bottom-left");

    /** @type {(event: object) => void} Deferred, since Rust may be the one that moved the map. */
    const send = (event) => queueMicrotask(() => report(JSON.stringify(event)));
    /** @type {(point: maplibregl.Point) => string | undefined} */
    const keyAt = ({ x, y }) => {
      if (!map.getLayer("points")) return undefined;
      return map.queryRenderedFeatures(
        [
          [x - 3, y - 3],
          [x + 3, y + 3],
        ],
        { layers: CLICKABLE },
      )[0]?.properties.key;
    };
    /** @type {string | undefined} */
    let hovered;
    /** @param {string | undefined} key */
    const hover = (key) => {
      map.getCanvas().style.cursor = key ? "pointer" : "";
      if (key === hovered) return;
      if (hovered) map.removeFeatureState({ source: "outlines", id: hovered });
      if (key) map.setFeatureState({ source: "outlines", id: key }, { hovered: true });
      hovered = key;
    };
    map.on("moveend", () => {
      const [[west, north], , [east, south]] = this.#corners();
      const bbox = east - west < 340 ? [west, south, east, north] : [-180, south, 180, north];
      send({ type: "moved", bbox, centre: map.getCenter().toArray(), zoom: map.getZoom() });
    });
    map.on("click", ({ lngLat, point, originalEvent: { shiftKey, ctrlKey, metaKey } }) => {
      if (this.#shapes.tookLastPress) return;
      send({
        type: "clicked",
        at: lngLat.toArray(),
        key: keyAt(point),
        adds: shiftKey || ctrlKey || metaKey,
      });
    });
    this.#shapes = new ShapeEditor(map, send);
    reportDrags(map, () => this.#dragsBoxes, send);
    map.on("dblclick", (event) => {
      if (this.#isDrawing || this.#shapes.tookLastPress) event.preventDefault();
      send({ type: "double_clicked" });
    });
    map.on("mousemove", ({ lngLat, point }) => {
      if (this.#isDrawing) send({ type: "hovered", at: lngLat.toArray() });
      else if (!map.isMoving()) hover(keyAt(point));
    });
    map.getCanvas().addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      // The click may move the focus to a form, which this key must not submit.
      event.preventDefault();
      const centre = map.getCenter();
      send({ type: "clicked", at: centre.toArray(), key: keyAt(map.project(centre)) });
    });
    // A tile that fails leaves a blank, and a search there says why.
    map.on("error", ({ error }) => console.debug(error));
    map.on("resize", () => this.#avoidPanel());
    this.#avoidPanel();
  }

  /** The panel stands at the left, or on a phone at the bottom. */
  #avoidPanel() {
    const panel = document.getElementById("panel")?.getBoundingClientRect() ?? new DOMRect();
    const isBelow = panel.width > innerWidth * 0.8;
    this.#map.setPadding({
      top: 0,
      right: 0,
      left: isBelow ? 0 : panel.right,
      bottom: isBelow ? innerHeight - panel.top : 0,
    });
  }

  /** The part of the canvas that the panel leaves clear, in CSS pixels. */
  #clear() {
    const { left = 0, bottom = 0 } = this.#map.getPadding();
    const { clientWidth, clientHeight } = this.#map.getCanvas();
    return new DOMRect(left, 0, clientWidth - left, clientHeight - bottom);
  }

  #corners() {
    const { left, top, right, bottom } = this.#clear();
    return [
      [left, top],
      [right, top],
      [right, bottom],
      [left, bottom],
    ].map(([x, y]) => this.#map.unproject([x, y]).toArray());
  }

  /** @param {string} name */
  #geojson(name) {
    return /** @type {maplibregl.GeoJSONSource} */ (this.#map.getSource(name));
  }

  /** @param {string} json Sources with their bounds, bottom first. */
  async setImagery(json) {
    await this.#loaded;
    /** @type {{source: {tiles: string, tile_size: number, max_zoom: number, attribution: string, size?: number[]}, bounds?: [number, number, number, number]}[]} */
    const wanted = JSON.parse(json);
    const ids = wanted.map(({ source }) => source.tiles);
    for (const id of this.#imagery.filter((id) => !ids.includes(id)))
      this.#map.removeLayer(id).removeSource(id);
    for (const { source, bounds } of wanted) {
      const id = source.tiles;
      if (!this.#imagery.includes(id)) {
        const limit = bounds && bounds[0] < bounds[2] ? { bounds } : {};
        const tiles = [id.startsWith("/") ? location.origin + id : id];
        this.#map.addSource(id, {
          type: "raster",
          tiles,
          tileSize: source.size ? SHARP_TILE : source.tile_size,
          maxzoom: source.max_zoom,
          attribution: escaped(source.attribution),
          ...limit,
        });
        this.#map.addLayer({
          id,
          source: id,
          type: "raster",
          paint: { "raster-fade-duration": 0 },
        });
      }
      this.#map.moveLayer(id, "unseen");
    }
    this.#map.moveLayer("no-data", ids.at(-1) ?? "unseen");
    this.#imagery = ids;
  }

  /**
   * @param {string} name
   * @param {string} geojson
   */
  async setOverlay(name, geojson) {
    await this.#loaded;
    await this.#geojson(name).setData(JSON.parse(geojson));
  }

  /** @param {string} json */
  async updateFinds(json) {
    await this.#loaded;
    /** @type {{remove: string[], add: [unknown[], number[] | null, GeoJSON.Geometry | null][], reviewed: [string, string][]}} */
    const { remove, add, reviewed } = JSON.parse(json);
    /** @type {GeoJSON.Feature[][]} */
    const [points, outlines] = [[], []];
    for (const [[key, colour, review, bare, area], coordinates, geometry] of add) {
      const properties = { key, colour, review, bare, area };
      if (coordinates)
        points.push({ type: "Feature", properties, geometry: { type: "Point", coordinates } });
      if (geometry) outlines.push({ type: "Feature", properties, geometry });
    }
    const update = reviewed.map(([id, value]) => ({
      id,
      addOrUpdateProperties: [{ key: "review", value }],
    }));
    await Promise.all([
      this.#geojson("points").updateData({ remove, add: points, update }),
      this.#geojson("outlines").updateData({ remove, add: outlines, update }),
    ]);
    this.#swipe?.copyFinds();
  }

  /** @type {(isShown: boolean, outlines: boolean) => Promise<void>} */
  async showFinds(isShown, outlines) {
    await this.#loaded;
    for (const id of FIND_LAYERS) {
      const isVisible = isShown && (outlines || id.endsWith("points"));
      this.#map.setLayoutProperty(id, "visibility", isVisible ? "visible" : "none");
    }
    this.#map.setLayerZoomRange("points", 0, outlines ? OUTLINE_ZOOM : 24);
    this.#swipe?.copyFinds();
  }

  /** @type {(tiles: string, maxZoom: number, share: number) => Promise<void>} */
  async setSwipe(tiles, maxZoom, share) {
    await this.#loaded;
    if ((this.#swipe?.tiles ?? "") !== tiles) {
      this.#swipe?.remove();
      this.#swipe = tiles ? new Swipe(this.#map, tiles, maxZoom) : undefined;
    }
    const { left, width } = this.#clear();
    this.#swipe?.cutAt(left + width * share);
  }

  /** @type {(mode: string, polygon: string) => void} */
  editShape(mode, polygon) {
    this.#shapes.edit(mode, polygon);
  }

  editedShape() {
    return this.#shapes.edited();
  }

  /** @type {(isDrawing: boolean, dragsBoxes: boolean) => void} */
  setDrawing(isDrawing, dragsBoxes) {
    this.#dragsBoxes = dragsBoxes;
    this.#isDrawing = isDrawing;
    this.#map.getCanvas().style.cursor = isDrawing ? "crosshair" : "";
    this.#map.getContainer().toggleAttribute("data-drawing", isDrawing);
    if (isDrawing) this.#map.getCanvas().focus();
  }

  /**
   * @param {Float64Array} bounds West, south, east, north.
   * @param {boolean} fills Whether they fill the view, rather than all being in it.
   */
  fit([west, south, east, north], fills) {
    const corner = maplibregl.MercatorCoordinate.fromLngLat([west, Math.min(north, 85)]);
    const opposite = maplibregl.MercatorCoordinate.fromLngLat([east, Math.max(south, -85)]);
    const { width, height } = this.#clear();
    const scales = [width / (opposite.x - corner.x), height / (opposite.y - corner.y)];
    const zoom = Math.min(20, Math.log2((fills ? Math.max : Math.min)(...scales) / 512));
    const middle = new maplibregl.MercatorCoordinate(
      (corner.x + opposite.x) / 2,
      (corner.y + opposite.y) / 2,
    );
    this.#map.jumpTo({ center: middle.toLngLat(), zoom });
  }

  /** @type {(lon: number, lat: number, zoom: number) => void} */
  goTo(lon, lat, zoom) {
    this.#map.jumpTo({ center: [lon, lat], zoom });
  }

  /**
   * @param {HTMLElement} card
   * @param {Float64Array} at Empty hides it.
   */
  showCard(card, at) {
    if (at.length === 0) this.#popup.remove();
    else if (this.#popup.isOpen()) this.#popup.setLngLat([at[0], at[1]]);
    else this.#popup.setDOMContent(card).setLngLat([at[0], at[1]]).addTo(this.#map);
  }

  /** The imagery alone, once its tiles have loaded. */
  async capture() {
    const map = this.#map;
    const shown = style.layers
      .filter(({ id }) => map.getLayoutProperty(id, "visibility") !== "none")
      .map(({ id }) => id);
    const hidden = [...shown, ...this.#imagery.slice(0, -1)];
    for (const id of hidden) map.setLayoutProperty(id, "visibility", "none");
    await map.once("idle");
    // The canvas holds its pixels only during the frame that drew them.
    map.redraw();
    const [clear, ratio] = [this.#clear(), map.getPixelRatio()];
    const copy = Object.assign(document.createElement("canvas"), {
      width: clear.width * ratio,
      height: clear.height * ratio,
    });
    copy.getContext("2d")?.drawImage(map.getCanvas(), -clear.left * ratio, 0);
    for (const id of hidden) map.setLayoutProperty(id, "visibility", "visible");
    return JSON.stringify({ image: copy.toDataURL("image/webp", 0.95), corners: this.#corners() });
  }
}
