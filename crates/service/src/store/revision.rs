//! One transaction of changes to a search's result. Its matches, its summary and its events follow.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use geoloupe_core::{
    Bbox, Event, Feature, Filter, Finder, Report, Review, Status, answer,
    api::{Edit, EditableValues, SearchRequest},
    summary,
};
use geoloupe_engine::{Error, References, Result, Step};
use rusqlite::{Connection, OptionalExtension};

use super::{Store, accepting, encode, events, features, json, searches, settings};
use crate::edit;

/// A result while it is being changed.
pub struct Revision<'a> {
    database: &'a Connection,
    search: &'a str,
    /// Stored at the end, unless the search is still running.
    pub report: Report,
    stored_report: Report,
    has_changed: bool,
    /// Whether what counts, or where it is, has changed.
    needs_recount: bool,
}

impl Store {
    /// Makes all of a set of changes, or none. `references` are what the search is compared with.
    pub fn revise<T>(
        &self,
        search: &str,
        references: &References,
        change: impl FnOnce(&mut Revision) -> Result<T>,
    ) -> Result<T> {
        self.write(|database| {
            let mut revision = Revision::begin(database, search)?;
            let result = change(&mut revision)?;
            revision.end(references, Duration::ZERO).map(|()| result)
        })
    }

    /// Accepts features, unless one of them is rejected. Gives the search's revision afterwards, if
    /// these verdicts are all that has changed since the revision `known`.
    pub fn accept(
        &self,
        search: &str,
        references: &References,
        ids: &[String],
        known: Option<u32>,
    ) -> Result<Option<u32>> {
        self.write(|database| {
            let last_event = || events::last(database, search).map(|(number, _)| number as u32);
            let mut revision = Revision::begin(database, search)?;
            let was_current = known == Some(last_event()?);
            let others = accepting::accept_pending(database, search, ids)?;
            revision.has_changed = others.len() < ids.len();
            for id in &others {
                revision.edit(id, |feature| edit::apply(feature, &Edit::acceptance(), None))?;
            }
            revision.end(references, Duration::ZERO)?;
            (was_current && others.is_empty()).then(last_event).transpose()
        })
    }

    /// Ends a running search, and takes in the reviews that were made meanwhile.
    pub fn finish(
        &self,
        search: &str,
        at: Duration,
        report: &Report,
        references: &References,
    ) -> Result<()> {
        let mapped = references.on_the_map().map(encode).transpose()?;
        self.write(|database| {
            settings::put(database, search, "mapped", mapped.as_deref())?;
            let mut revision = Revision::begin(database, search)?;
            revision.report = report.clone();
            revision.needs_recount = !features::edited(database, search)?.is_empty();
            revision.end(references, at)
        })
    }
}

impl<'a> Revision<'a> {
    pub(super) fn begin(database: &'a Connection, search: &'a str) -> Result<Self> {
        let report = searches::search(database, search)?.report;
        let stored_report = report.clone();
        Ok(Self {
            database,
            search,
            report,
            stored_report,
            has_changed: false,
            needs_recount: false,
        })
    }

    /// A running search is compared and counted when it ends.
    pub(super) fn end(mut self, references: &References, at: Duration) -> Result<()> {
        if self.report.status == Status::Running {
            return Ok(());
        }
        if self.needs_recount {
            Step::ALL.into_iter().try_for_each(|step| self.repeat(step, references))?;
        }
        if self.has_changed || self.report != self.stored_report {
            events::conclude(self.database, self.search, at, &self.report)?;
        }
        Ok(())
    }

    fn repeat(&mut self, step: Step, references: &References) -> Result<()> {
        match step {
            // They need the imagery, which no transaction may wait for. Ranking outlines beforehand.
            Step::Outline
            | Step::CompareDates
            | Step::TakeOver
            | Step::Colour
            | Step::MeasureZones => Ok(()),
            Step::Select => self.select(references),
            Step::Match => self.compare(references),
            Step::Summarise => {
                let properties = features::properties(self.database, self.search)?;
                if self.report.inquiry.is_some() {
                    self.report.totals = answer::totals(&self.report, &properties);
                }
                self.report.summary =
                    summary::restated(&self.report, &properties, &Filter::default());
                Ok(())
            }
        }
    }

    /// Has the matches and the summary worked out again, whatever else changes.
    pub fn recount(&mut self) {
        self.needs_recount = true;
    }

    /// A person's change to a feature. No analyst changes it afterwards, unless it is all undone.
    pub fn edit(
        &mut self,
        id: &str,
        change: impl FnOnce(&mut Feature) -> Result<()>,
    ) -> Result<()> {
        let before = match features::find(self.database, self.search, id)? {
            Some(feature) => feature,
            None => self.bring_back(id)?,
        };
        let mut feature = before.clone();
        change(&mut feature)?;

        let sql = "SELECT ifnull(iif(is_edited, found, feature), 'null') FROM features WHERE search = ? AND id = ?";
        let mut statement = self.database.prepare_cached(sql)?;
        let found: Option<Feature> = statement.query_row([self.search, id], |row| json(row, 0))?;
        // An undone change of shape brings back the analyst's own point, and a box has no area again.
        if let Some(found) = found
            .as_ref()
            .filter(|found| before.outline != feature.outline && found.has_outline_of(&feature))
        {
            feature.take_shape_of(found.clone());
        }
        let counted_as = |feature: &Feature| {
            let find = &feature.properties;
            (
                find.review == Review::Rejected,
                find.category.clone(),
                feature.position(),
                find.area_m2,
            )
        };
        self.needs_recount |= counted_as(&before) != counted_as(&feature);
        let is_untouched = found.as_ref().is_some_and(|found| {
            EditableValues::of(found).difference_in(&feature).is_none()
                && (found.outline == feature.outline || found.has_outline_of(&feature))
        });
        let sql = "UPDATE features SET is_edited = ?, found = ? WHERE search = ? AND id = ?";
        let found = found.filter(|_| !is_untouched).as_ref().map(encode).transpose()?;
        self.database.prepare_cached(sql)?.execute((!is_untouched, found, self.search, id))?;
        self.update(&feature)
    }

    /// Carries over a rejection from an earlier search, unless a person has decided already.
    pub fn reject_if_pending(&mut self, id: &str) -> Result<()> {
        self.edit(id, |find| {
            if find.properties.review == Review::Pending {
                find.properties.review = Review::Rejected;
            }
            Ok(())
        })
    }

    /// Adds a person's own feature. Adding the same id again changes nothing.
    pub fn add(&mut self, feature: &Feature) -> Result<()> {
        let sql = "INSERT INTO features VALUES (?, ?, ?, 1, NULL) ON CONFLICT DO NOTHING";
        if self.database.execute(sql, (self.search, &feature.id, encode(feature)?))? > 0 {
            self.needs_recount = true;
            self.announce(feature)?;
        }
        Ok(())
    }

    /// Only one that a person added. An analyst's is rejected instead, which can be undone.
    pub fn remove(&mut self, id: &str) -> Result<()> {
        let feature = features::find(self.database, self.search, id)?;
        if feature.ok_or_else(|| features::unknown(self.search, id))?.properties.source
            != Finder::User
        {
            return Err(Error::Conflict(
                "only a feature that you added can be deleted. Reject this one instead".to_owned(),
            ));
        }
        self.database
            .execute("DELETE FROM features WHERE search = ? AND id = ?", [self.search, id])?;
        self.needs_recount = true;
        self.announce_removal(id)
    }

    /// Puts these in place of the analyst's finds that no person has touched.
    pub fn replace_finds(&mut self, finds: Vec<Feature>) -> Result<()> {
        let all = features::all(self.database, self.search)?.into_iter();
        let earlier = all.filter(|feature| feature.properties.source != Finder::Osm);
        let mut earlier: HashMap<_, _> =
            earlier.map(|feature| (feature.id.clone(), feature)).collect();
        for mut find in finds {
            if let Some(before) = earlier.remove(&find.id) {
                find.properties = find.properties.with_matches_of(&before.properties);
            }
            self.put_found(&find)?;
            let sql = "DELETE FROM withdrawn WHERE search = ? AND id = ?";
            self.database.prepare_cached(sql)?.execute([self.search, &find.id])?;
        }
        for gone in earlier.into_values() {
            if self.retract(&gone.id)? {
                features::withdraw(self.database, self.search, &gone)?;
            }
        }
        self.needs_recount = true;
        Ok(())
    }

    /// Moves the search with its image. What it was compared with lies elsewhere, and is dropped.
    pub fn relocate(
        &mut self,
        bbox: Option<Bbox>,
        request: &SearchRequest,
        move_feature: impl Fn(&Feature) -> Feature,
        move_look: impl Fn(&mut Event),
    ) -> Result<()> {
        searches::set(self.database, self.search, "bbox", &encode(&bbox)?)?;
        searches::set(self.database, self.search, "request", &encode(request)?)?;
        settings::put(self.database, self.search, "mapped", None)?;
        for find in features::withdrawn(self.database, self.search)? {
            let moved = move_feature(&find);
            let moved = Feature { properties: moved.properties.clone().without_matches(), ..moved };
            features::withdraw(self.database, self.search, &moved)?;
        }
        events::rewrite_looks(self.database, self.search, move_look)?;
        for feature in features::all(self.database, self.search)? {
            if feature.properties.source == Finder::Osm {
                self.retract(&feature.id)?;
                continue;
            }
            let moved = move_feature(&feature);
            self.update(&Feature {
                properties: moved.properties.clone().without_matches(),
                ..moved
            })?;
            let sql =
                "SELECT found FROM features WHERE search = ? AND id = ? AND found IS NOT NULL";
            let found =
                self.database.query_row(sql, [self.search, &feature.id], |row| json(row, 0));
            if let Some(found) = found.optional()? {
                let sql = "UPDATE features SET found = ? WHERE search = ? AND id = ?";
                self.database
                    .execute(sql, [&encode(&move_feature(&found))?, self.search, &feature.id])?;
            }
        }
        self.needs_recount = true;
        Ok(())
    }

    /// A person may judge a find just as ranking again takes it out. The verdict then wins.
    fn bring_back(&mut self, id: &str) -> Result<Feature> {
        let sql = "DELETE FROM withdrawn WHERE search = ? AND id = ? RETURNING feature";
        let feature = self.database.query_row(sql, [self.search, id], |row| json(row, 0));
        let feature = feature.optional()?.ok_or_else(|| features::unknown(self.search, id))?;
        self.needs_recount = true;
        features::put_found(self.database, self.search, &feature).map(|_| feature)
    }

    /// Applies the question again. A plain list of finds is spared the reading of its outlines.
    fn select(&mut self, references: &References) -> Result<()> {
        let Some(inquiry) = &self.report.inquiry else { return Ok(()) };
        if self.report.answer.is_none() && !inquiry.sets_aside() && !references.has_zones() {
            let finds = features::properties(self.database, self.search)?;
            if finds.iter().all(|find| find.kwp == inquiry.power_of(find)) {
                return Ok(());
            }
        }
        let mut finds = features::all(self.database, self.search)?;
        let before: Vec<_> = finds.iter().map(|find| find.properties.clone()).collect();
        for find in finds.iter_mut().filter(|_| references.has_zones()) {
            find.properties.zone = references.zone_of(find);
        }
        answer::apply(&mut self.report, &mut finds);
        let mut changed =
            finds.iter().zip(before).filter(|(find, before)| find.properties != *before);
        changed.try_for_each(|(find, _)| self.update(find))
    }

    /// Matching is one to one, so a change to one find may change the verdicts of its neighbours.
    fn compare(&mut self, references: &References) -> Result<()> {
        if references.is_empty() {
            return Ok(());
        }
        let (mapped, finds): (Vec<_>, Vec<_>) = features::all(self.database, self.search)?
            .into_iter()
            .partition(|feature| feature.properties.source == Finder::Osm);
        let mut compared = finds.clone();
        references.compare(&mut compared, &|_| {});
        let unmatched = compared.split_off(finds.len());
        for (before, after) in finds.iter().zip(&compared) {
            if before.properties != after.properties {
                self.update(after)?;
            }
        }
        if references.on_the_map().is_some() {
            let stays: HashSet<_> = unmatched.iter().map(|feature| &feature.id).collect();
            for feature in mapped.iter().filter(|feature| !stays.contains(&feature.id)) {
                self.retract(&feature.id)?;
            }
        }
        unmatched.iter().try_for_each(|feature| self.put_found(feature))
    }

    fn update(&mut self, feature: &Feature) -> Result<()> {
        let sql = "UPDATE features SET feature = ? WHERE search = ? AND id = ?";
        self.database.prepare_cached(sql)?.execute((encode(feature)?, self.search, &feature.id))?;
        self.announce(feature)
    }

    fn put_found(&mut self, feature: &Feature) -> Result<()> {
        let has_changed = features::put_found(self.database, self.search, feature)?;
        if has_changed { self.announce(feature) } else { Ok(()) }
    }

    fn retract(&mut self, id: &str) -> Result<bool> {
        let is_gone = features::retract(self.database, self.search, id)?;
        if is_gone {
            self.announce_removal(id)?;
        }
        Ok(is_gone)
    }

    fn announce(&mut self, feature: &Feature) -> Result<()> {
        self.has_changed = true;
        let event = Event::Feature(Box::new(feature.clone()));
        events::announce(self.database, self.search, &feature.id, &event)
    }

    fn announce_removal(&mut self, id: &str) -> Result<()> {
        self.has_changed = true;
        events::announce(self.database, self.search, id, &Event::Retract { id: id.to_owned() })
    }
}
