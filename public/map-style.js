// The layers that lie over the imagery, bottom first.

const DARK = "#10151c";
/** From this zoom a roof is large enough for its outline to stand in for its point. */
export const OUTLINE_ZOOM = 15.5;
/** A file's 512 px tiles, shown at this size, are never enlarged between zooms. */
export const SHARP_TILE = 362;
export const FIND_LAYERS = ["fills", "casings", "edges", "points", "bare-points"];

/** @typedef {import("maplibre-gl").ExpressionSpecification} Expression */
/** @type {(review: string, then: number | string, otherwise: any) => Expression} */
const ifReview = (review, then, otherwise) => [
  "case",
  ["==", ["get", "review"], review],
  then,
  otherwise,
];
/** @type {(kind: string) => Expression} */
const isKind = (kind) => ["==", ["get", "kind"], kind];

const colour = ifReview("rejected", "#8d96a3", ["get", "colour"]);
/** @type {(then: number, otherwise: any) => Expression} */
const ifHovered = (then, otherwise) => [
  "case",
  ["boolean", ["feature-state", "hovered"], false],
  then,
  otherwise,
];
/** @type {Expression} Small things lie over large ones, as a panel does over its roof. */
const smallOnTop = ["-", ["get", "area"]];
/** @type {Expression} A small thing is filled, or it would vanish among the outlines of large ones. */
const wash = ["interpolate", ["linear"], ["get", "area"], 0, 0.1, 1, 0.4, 40, 0.3, 90, 0.06];
const shade = { "fill-color": DARK, "fill-opacity": 0.45 };
const dot = {
  "circle-color": colour,
  "circle-opacity": ifReview("rejected", 0.5, 1),
  "circle-radius": /** @type {Expression} */ ([
    "interpolate",
    ["linear"],
    ["zoom"],
    12,
    2.5,
    18,
    6,
  ]),
  "circle-stroke-color": ifReview("accepted", "#fff", DARK),
  "circle-stroke-width": ifReview("accepted", 2, 1.25),
};

/** @type {import("maplibre-gl").GeoJSONSourceSpecification} */
const empty = { type: "geojson", data: { type: "FeatureCollection", features: [] }, maxzoom: 21 };

/** @type {import("maplibre-gl").StyleSpecification} */
export const style = {
  version: 8,
  sources: {
    "no-data": empty,
    unseen: empty,
    coverage: empty,
    zones: empty,
    regions: empty,
    area: empty,
    selected: empty,
    outlines: { ...empty, promoteId: "key" },
    points: { ...empty, promoteId: "key" },
  },
  layers: [
    { id: "no-data", source: "no-data", type: "fill", paint: shade },
    { id: "unseen", source: "unseen", type: "fill", paint: shade },
    {
      id: "coverage",
      source: "coverage",
      type: "fill",
      paint: { "fill-color": "#ffd60a", "fill-opacity": 0.12 },
    },
    {
      id: "coverage-edges",
      source: "coverage",
      type: "line",
      paint: { "line-color": "#ffd60a", "line-width": 1 },
    },
    {
      id: "zone-shades",
      source: "zones",
      type: "fill",
      filter: ["has", "level"],
      paint: {
        "fill-color": ["interpolate", ["linear"], ["get", "level"], 0, "#fde7f3", 1, "#8e0152"],
        "fill-opacity": 0.6,
      },
    },
    {
      id: "zone-edges",
      source: "zones",
      type: "line",
      paint: { "line-color": "#fff", "line-width": 1.25 },
    },
    {
      id: "failed",
      source: "regions",
      type: "fill",
      filter: isKind("failed"),
      paint: { "fill-color": "#ff9633", "fill-opacity": 0.25 },
    },
    {
      id: "failed-edge",
      source: "regions",
      type: "line",
      filter: isKind("failed"),
      paint: { "line-color": "#ff9633", "line-width": 2, "line-dasharray": [1, 1] },
    },
    {
      id: "looking",
      source: "regions",
      type: "line",
      filter: isKind("looking"),
      paint: { "line-color": "#fff", "line-width": 2.5 },
    },
    {
      id: "area-casing",
      source: "area",
      type: "line",
      paint: { "line-color": DARK, "line-width": 4 },
    },
    {
      id: "area",
      source: "area",
      type: "line",
      paint: { "line-color": "#fff", "line-width": 2, "line-dasharray": [3, 2] },
    },
    {
      id: "corners",
      source: "area",
      type: "circle",
      filter: ["==", ["geometry-type"], "Point"],
      paint: { "circle-color": "#fff", "circle-radius": 4, "circle-stroke-width": 1.5 },
    },
    {
      id: "selected",
      source: "selected",
      type: "line",
      layout: { "line-join": "round" },
      paint: { "line-color": "#fff", "line-width": 5 },
    },
    {
      id: "fills",
      source: "outlines",
      type: "fill",
      minzoom: OUTLINE_ZOOM,
      layout: { "fill-sort-key": smallOnTop },
      paint: {
        "fill-color": colour,
        "fill-opacity": ifHovered(0.5, ifReview("accepted", 0.45, ifReview("rejected", 0, wash))),
      },
    },
    {
      id: "casings",
      source: "outlines",
      type: "line",
      minzoom: OUTLINE_ZOOM,
      layout: { "line-join": "round" },
      paint: {
        "line-color": DARK,
        "line-width": 2.75,
        "line-opacity": ifReview("rejected", 0, 0.45),
      },
    },
    {
      id: "edges",
      source: "outlines",
      type: "line",
      minzoom: OUTLINE_ZOOM,
      layout: { "line-join": "round", "line-sort-key": smallOnTop },
      paint: {
        "line-color": colour,
        "line-width": ifHovered(2.5, ifReview("rejected", 0.75, 1.25)),
      },
    },
    { id: "points", source: "points", type: "circle", paint: dot },
    { id: "bare-points", source: "points", type: "circle", filter: ["get", "bare"], paint: dot },
  ],
};
