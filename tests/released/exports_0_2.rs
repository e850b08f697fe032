//! Every item that the crates of version 0.2 exported is still at its path.
#![allow(deprecated, unused_imports, reason = "this file only has to compile")]

mod context {
    use geoloupe_context::{
        Extract, LookupError, Lookups, Mapped, OSM_CREDIT, OsmSource, local_time, osm_category,
    };
}

mod core {
    use geoloupe_core::{
        Advice, AnalystKind, Bbox, BboxError, CellProgress, Cells, Change, ChangeCounts, Colour,
        Coverage, CoverageLevel, EARTH_CIRCUMFERENCE_M, EarlierImagery, Entry, Event, Feature,
        Filter, Finder, Finding, GeometryKind, LonLat, Look, MAX_PASSES, Mercator, MergedFindings,
        Palette, Pixel, Point, Prices, Properties, Purpose, Rect, RegionProgress, RegionState,
        Report, Review, Scale, Scene, SetAside, Size, Status, Tokens, Unit,
        answer::{Inquiry, Total, USUAL_KWP_PER_M2, apply, grouped, percent, totals},
        api::{
            Acceptance, Accepted, AnalystChoice, Assumptions, Capture, Changes, Click, Diagnosis,
            Edit, EditableValues, Estimate, FileChoices, Marks, ModelInfo, ModelOptions,
            ModelSettings, Offer, OfferRequest, Offers, Outlined, Place, Placement, Problem,
            ReasoningEffort, RegisterInfo, Remedy, ReplyLimits, Reranking, SavedExamples,
            SearchInfo, SearchRequest, Setup, SourceInfo, SourceKind, TableChoices, ZonesInfo,
            stage::{ZOOM, pixel, pixels, place},
        },
        boxes_roughly_agree,
        categories::{
            BUILDING, Category, Form, SOLAR_PANEL, all, broader_than, built_in, form_of, kinds,
            named, nearest, plain_thing, stands_for, synonyms,
        },
        category_name, counted, display_name,
        known::{Known, Record, Verdict, compare},
        listed, median, multipolygon, plural,
        pointing::{Candidate, Resolution, is_pointing, nouns, resolve, resolve_among},
        polygons, priced_calls,
        query::{LANGUAGES, Limit, Query, Role, Term, Thing, Vocabulary},
        question::{
            ChangeWords, Chip, Condition, Extreme, NEAR_M, Obstacle, OpenReading, Question,
            Reading, Relation, Subject, Sum,
        },
        rounded,
        sample::{Check, Interval, Sample},
        sidecar::{belongs_to, is_name, split, world_extensions},
        singular,
        summary::{by_category, comparisons, count, restated},
        words,
    };
}

mod detector {
    use geoloupe_detector::{
        BACKBONE_NAME, Backbone, Builtin, ByExample, ByWords, Conditions, DINOV2, DetectorError,
        ExampleInput, LearnedExamples, MODELS, MOST_EXAMPLES, Marked, ModelStore, Outliner,
        PatchDescriber, PublishedModel, SAM, SIGLIP, TextNets, Traced, TrainedScorer,
        USUAL_THRESHOLD, Weights, subject_of,
    };
}

mod engine {
    use geoloupe_engine::{
        CellFolder, CheckpointKey, Config, EarlierResult, Ended, Engine, Error, Extent, Finished,
        GivenBy, Job, MOST_CALLS, ModelSlot, NEWS_URL, NamedRegister, OVERPASS_URL, OnTheMap,
        Opened, Order, PLACES_URL, References, Result, SAMPLE, SAMPLE_BEFORE, SearchSpec, Step,
        Stored, USUAL_KNOWN_WITHIN, WorkerPool, blocking, blocking_in_place, check_kwp_per_m2,
        draw_sample, earlier_as_searched, earlier_sample_for,
        files::{
            Readers, check_output, check_output_folder, parse_register, read_area, read_if_present,
            read_register, read_within, read_zones, remove_stale, write_atomically,
        },
        names::{file_stem, new_id, slug},
        outlined::{draw_numbers, draw_outlines, scale_at, surroundings},
        report::{FILES, Timeline, files, html::page, page as _},
        sample_for,
    };
}

mod eval {
    use geoloupe_eval::{
        Case, CaseResult, Labelled, Rule, Scores, Strategy, Trial, errors_page,
        examples::{average, draw},
        from_geojson, join_into_scenes, table,
    };
}

mod geodata {
    use geoloupe_geodata::{
        Area, AreaError, Crs, CrsError, LayerChoice, MAX_AREA_BYTES, ReadOptions, Register, Zones,
        bundle, companions, datum_of_code, decode_text,
        export::{Export, ExportError, Format, SHAPEFILE_PARTS, cell_text, check_replaceable},
        mercator_metres,
    };
}

mod imagery {
    use geoloupe_imagery::{
        About, Access, Bands, Catalogue, FileOptions, Grid, ImageryError, Listing, Listings,
        Mosaic, Nature, Patch, Planted, SceneCatalogue, Service, Source, Tile, TileSource, Town,
        aligned, all_adjoin, credited, data_url_bytes, decode_picture, digest, discover,
        from_pixels, images_in, is_image_name, is_sidecar, jpeg, jpeg_data_url, member_name,
        open_file, open_folder, open_remote, placed, png, resample, unplaced, warp,
    };
}

mod net {
    use geoloupe_net::{
        AllowedHost, Confinement, DiskCache, Fetched, HttpClient, NetError, Refused, backoff,
        is_loopback, is_transient_status, retry_after,
    };
}

mod queue {
    use geoloupe_queue::{Broker, QueueConfig, Worker};
}

mod search {
    use geoloupe_search::{
        ASSUMED_METRES_PER_PIXEL, Analyst, AnalystError, Brief, Budget, CallGate, Calls,
        CellBackends, CellExecutor, CellResult, Context, Describer, Earlier, Ending, Extent,
        Finished, Hybrid, ImageSpec, Journal, Judge, Learner, Listener, Narration, Narrator,
        Outcome, Plan, Plot, Refusal, Request, Scope, Search, Seen, Sink, Task, Turn, Verdicts,
        View, WorkerEvent, assumed_scale_warning,
        change::{Date, Evidence, Judged, PairJudge, offset, weigh},
        feature,
        marks::{MarkGrid, draw_boxes},
        outline_geometry, summary, tidied,
    };
}

mod service {
    use geoloupe_service::{Download, Limits, Picture, Service, StoredEvent, ThumbnailOptions};
}

mod vision {
    use geoloupe_vision::{
        BoxFormat, Connection, Environment, Grounding, Model, Settings, SettingsError, Vision,
        examine,
    };
}
