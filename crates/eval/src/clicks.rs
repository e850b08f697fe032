//! Replaying rough clicks on labelled objects, with an analyst's finds as the candidates.

use std::{f64::consts::TAU, time::Instant};

use geo::{Distance, Euclidean, Geometry, Point};
use geoloupe_core::{
    Pixel, Rect, Scale,
    pointing::{Candidate, Resolution, resolve},
    rounded,
};
use geoloupe_engine::Result;
use geoloupe_search::ASSUMED_METRES_PER_PIXEL;
use serde::Serialize;

use super::{Case, Object, Trial, Truth};

/// A click's error along each axis, and the error radius that the resolver is told.
const SIGMA_M: f64 = 3.0;
const RADIUS_M: f64 = 2.5 * SIGMA_M;
/// For each click on an object, so that a fifth of all are on nothing.
const BLANKS_PER_OBJECT: f64 = 0.25;
/// A click on nothing is aimed at least this far from every labelled object.
const CLEARANCE_M: f64 = 2.0 * SIGMA_M;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Method {
    /// The baseline: always the nearest candidate, of whatever category.
    Nearest,
    Position,
    Category,
    Words,
}

#[derive(Serialize)]
pub struct ClickScores {
    category: String,
    method: Method,
    images: usize,
    clicks: usize,
    clicks_on_nothing: usize,
    /// Of the clicks on an object: answered with one candidate, and with the right one.
    coverage: f64,
    top_1: f64,
    /// Of all clicks: answered with a wrong candidate, and not answered with one.
    wrong_target_rate: f64,
    abstention_rate: f64,
    microseconds_a_click: f64,
}

/// A click, and the candidates around it.
struct Replay {
    candidates: Vec<Candidate>,
    /// The ids of those that are the object. None for a click on nothing.
    right: Option<Vec<String>>,
    /// What a person could say to tell it from its neighbours.
    adjective: &'static str,
}

/// An image's labels and finds, in metres east and north.
struct Scene {
    extent: Rect<Pixel>,
    objects: Vec<Rect<Pixel>>,
    doubtful: Vec<Rect<Pixel>>,
    /// Each with its category, and the object that it matches.
    finds: Vec<(Rect<Pixel>, String, Option<usize>)>,
}

impl Trial<'_> {
    /// Calls `tick` after each case.
    pub async fn replay_clicks(&self, cases: &[Case], tick: impl Fn()) -> Result<Vec<ClickScores>> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut replays = Vec::new();
        let mut owed = 0.0;
        for case in cases {
            let scene = self.scene(case).await?;
            for index in 0..scene.objects.len() {
                replays.push(scene.click(scene.objects[index].centre(), Some(index), &mut random));
                owed += BLANKS_PER_OBJECT;
            }
            while owed >= 1.0
                && let Some(blank) = scene.blank(&mut random)
            {
                replays.push(scene.click(blank, None, &mut random));
                owed -= 1.0;
            }
            tick();
        }
        let methods = [Method::Nearest, Method::Position, Method::Category, Method::Words];
        Ok(methods.map(|method| score(method, self.category, cases.len(), &replays)).into())
    }

    async fn scene(&self, case: &Case) -> Result<Scene> {
        let source = case.open().await?;
        // With no words, all that the analyst knows is found, so that there are rivals of other kinds.
        let features =
            self.search(case, source.clone(), self.query.unwrap_or_default()).await?.features;
        let grid = source.grid();
        let Scale { x, y } = grid
            .scale_at(grid.extent().centre())
            .unwrap_or(Scale::square(ASSUMED_METRES_PER_PIXEL));
        let in_metres = |bounds: Rect<Pixel>| {
            Rect::between(bounds.x * x, -bounds.y * y, bounds.right() * x, -bounds.bottom() * y)
        };
        let labels = |is_ignored: bool| -> Vec<_> {
            let Truth::Objects(objects) = &case.truth else { return Vec::new() };
            objects
                .iter()
                .filter(|object: &&Object| object.is_ignored == is_ignored)
                .map(|object| in_metres(object.bounds))
                .collect()
        };
        let objects = labels(false);
        let find = |feature: &geoloupe_core::Feature| {
            let bounds = in_metres(grid.bounds_of(feature)?);
            let category = feature.properties.category.clone();
            let closeness = |index: usize| {
                Some((index, self.rule.closeness(bounds, objects[index], Scale::square(1.0))?))
            };
            let nearest =
                (0..objects.len()).filter_map(closeness).max_by(|a, b| a.1.total_cmp(&b.1));
            let object = nearest.map(|(index, _)| index).filter(|_| category == self.category);
            Some((bounds, category, object))
        };
        let finds = features.iter().filter_map(find).collect();
        Ok(Scene { extent: in_metres(grid.extent()), doubtful: labels(true), objects, finds })
    }
}

impl Scene {
    fn blank(&self, random: &mut fastrand::Rng) -> Option<geoloupe_core::Point<Pixel>> {
        let mut tries = (0..50)
            .map(|_| self.extent.point_at(geoloupe_core::Point::new(random.f64(), random.f64())));
        let labels = || self.objects.iter().chain(&self.doubtful);
        tries.find(|at| !labels().any(|label| label.grown(CLEARANCE_M, CLEARANCE_M).holds(*at)))
    }

    fn click(
        &self,
        aim: geoloupe_core::Point<Pixel>,
        object: Option<usize>,
        random: &mut fastrand::Rng,
    ) -> Replay {
        // Box and Muller's transform.
        let length = SIGMA_M * (-2.0 * (1.0 - random.f64()).ln()).sqrt();
        let angle = TAU * random.f64();
        let x = aim.x + length * angle.cos();
        let y = aim.y + length * angle.sin();
        let candidate =
            |(index, (bounds, category, _)): (usize, &(Rect<Pixel>, String, _))| Candidate {
                id: index.to_string(),
                category: category.clone(),
                name: String::new(),
                shape: Rect::<Pixel>::new(bounds.x - x, bounds.y - y, bounds.width, bounds.height)
                    .to_polygon()
                    .into(),
                is_stale: false,
            };
        let of_object = (0..self.finds.len()).filter(|index| self.finds[*index].2 == object);
        Replay {
            candidates: self.finds.iter().enumerate().map(candidate).collect(),
            right: object.map(|_| of_object.map(|index| index.to_string()).collect()),
            adjective: object.map_or("", |index| self.adjective(index)),
        }
    }

    /// True of the object among the labelled ones near it: its size, or else the side that it is on.
    fn adjective(&self, index: usize) -> &'static str {
        let target = self.objects[index];
        let offset = |other: &Rect<Pixel>| {
            [target.centre().x - other.centre().x, target.centre().y - other.centre().y]
        };
        let is_near = |other: &&Rect<Pixel>| {
            **other != target && other.grown(RADIUS_M, RADIUS_M).holds(target.centre())
        };
        let near: Vec<_> = self.objects.iter().filter(is_near).collect();
        let all = |test: &dyn Fn(&Rect<Pixel>) -> bool| {
            !near.is_empty() && near.iter().all(|other| test(other))
        };
        let adjectives = [
            ("large", all(&|other| target.area() > 1.5 * other.area())),
            ("small", all(&|other| other.area() > 1.5 * target.area())),
            ("east", all(&|other| offset(other)[0] > 2.0)),
            ("west", all(&|other| offset(other)[0] < -2.0)),
            ("north", all(&|other| offset(other)[1] > 2.0)),
            ("south", all(&|other| offset(other)[1] < -2.0)),
        ];
        adjectives.into_iter().find(|(_, holds)| *holds).map_or("", |(word, _)| word)
    }
}

fn answer(method: Method, category: &str, replay: &Replay) -> Option<String> {
    let hint = match method {
        Method::Nearest => {
            let distance = |candidate: &Candidate| {
                Euclidean.distance(&Geometry::from(Point::new(0.0, 0.0)), &candidate.shape)
            };
            let nearest =
                replay.candidates.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            return nearest.map(|candidate| candidate.id.clone());
        }
        Method::Position => String::new(),
        Method::Category => format!("this {category}"),
        Method::Words => format!("the {} {category}", replay.adjective),
    };
    if let Resolution::Grounded { id } = resolve(RADIUS_M, &hint, &replay.candidates) {
        Some(id)
    } else {
        None
    }
}

fn score(method: Method, category: &str, images: usize, replays: &[Replay]) -> ClickScores {
    let started = Instant::now();
    let answers: Vec<_> = replays
        .iter()
        .filter_map(|replay| Some((replay, answer(method, category, replay)?)))
        .collect();
    let took = started.elapsed();
    let clicks = replays.len();
    let on_objects = replays.iter().filter(|replay| replay.right.is_some()).count();
    let covered = answers.iter().filter(|(replay, _)| replay.right.is_some()).count();
    let right = answers
        .iter()
        .filter(|(replay, id)| replay.right.iter().flatten().any(|right| right == id))
        .count();
    let share = |part: usize, whole: usize| rounded(part as f64 / whole.max(1) as f64, 3);
    ClickScores {
        category: category.to_owned(),
        method,
        images,
        clicks,
        clicks_on_nothing: clicks - on_objects,
        coverage: share(covered, on_objects),
        top_1: share(right, on_objects),
        wrong_target_rate: share(answers.len() - right, clicks),
        abstention_rate: share(clicks - answers.len(), clicks),
        microseconds_a_click: (took.as_secs_f64() * 1e6 / clicks.max(1) as f64).round(),
    }
}
