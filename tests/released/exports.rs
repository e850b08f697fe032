//! Every item that the crates of version 0.1 exported is still at its path.
#![allow(deprecated, unused_imports, reason = "this file only has to compile")]

mod context {
    use geoloupe_context::{
        Extract, LookupError, Lookups, Mapped, OSM_CREDIT, OsmSource, local_time,
    };
}

mod core {
    use geoloupe_core::{
        Bbox, BboxError, CellProgress, Cells, Coverage, CoverageLevel, EARTH_CIRCUMFERENCE_M,
        Entry, Event, Feature, Filter, Finder, Finding, GeometryKind, LonLat, Look, MAX_PASSES,
        Mercator, MergedFindings, Pixel, Point, Properties, Purpose, Rect, RegionProgress,
        RegionState, Report, Review, Scale, Scene, Size, Status, Tokens, Unit,
        api::{
            AnalystChoice, Capture, Click, Diagnosis, Edit, Estimate, ModelSettings, Place,
            Placement, Problem, Remedy, Reranking, SavedExamples, SearchInfo, SearchRequest, Setup,
            SourceInfo, SourceKind,
            stage::{ZOOM, pixel, pixels, place},
        },
        category_name, counted, display_name,
        known::{Known, Record, Verdict, compare},
        listed, median, multipolygon,
        names::{BUILT_IN, kinds, synonyms},
        plural,
        pointing::{Candidate, Resolution, is_pointing, nouns, resolve, resolve_among},
        polygons, rounded,
        sidecar::{belongs_to, is_name},
        singular, words,
    };
}

mod detector {
    use geoloupe_detector::{
        BACKBONE_NAME, Backbone, Builtin, ByExample, Conditions, DetectorError, ExampleInput,
        LearnedExamples, TrainedScorer, USUAL_THRESHOLD, Verdicts, Weights, subject_of,
    };
}

mod imagery {
    use geoloupe_imagery::{
        About, Area, AreaError, Catalogue, Crs, CrsError, FileOptions, Grid, ImageryError,
        MAX_AREA_BYTES, Mosaic, Patch, Planted, Register, Service, Source, Tile, TileSource, Town,
        all_adjoin, credited, data_url_bytes, decode_picture, decode_text, digest, from_pixels,
        is_image_name, is_sidecar, jpeg, jpeg_data_url, open_file, open_folder, open_remote,
        placed, png, resample, warp,
    };
}

mod net {
    use geoloupe_net::{
        AllowedHost, DiskCache, Fetched, HttpClient, NetError, backoff, is_loopback,
        is_transient_status,
    };
}

mod search {
    use geoloupe_search::{
        ASSUMED_METRES_PER_PIXEL, Analyst, Brief, Budget, CallGate, Calls, CellBackends,
        CellExecutor, CellResult, Context, Earlier, Ending, Extent, Finished, Hybrid, ImageSpec,
        Journal, Listener, Narration, Narrator, Outcome, Plan, Plot, Refusal, Request, Scope,
        Search, Seen, Sink, Task, Turn, View, WorkerEvent, assumed_scale_warning, feature,
        marks::{MarkGrid, draw_boxes},
        outline_geometry, summary,
    };
}

mod vision {
    use geoloupe_vision::{
        BoxFormat, Connection, Environment, Grounding, Model, Settings, SettingsError, Vision,
        examine,
    };
}
