//! Showing a model both dates side by side, for the finds that only one date has.

use futures::{StreamExt, stream};
use geoloupe_core::{Feature, Finding, MAX_PASSES, Pixel, Purpose, Rect, Size, Tokens, Unit};
use image::{Rgba, RgbaImage, imageops};
use parking_lot::Mutex;

use crate::{
    Analyst, Brief, Budget, Calls, Context, Earlier, Ending, ImageSpec, Scope, Seen, View, marks,
};

const COLUMNS: u32 = 3;
const ROWS: u32 = 5;
const GUTTER: u32 = 6;
const AT_ONCE: usize = 4;

/// A model, and the imagery that it is shown.
pub struct PairJudge<'a> {
    /// Who judges.
    pub model: &'a dyn Analyst,
    /// What was sought.
    pub query: &'a str,
    /// The earlier date, and the later.
    pub scopes: [&'a Scope; 2],
    /// The budget of requests.
    pub max_calls: u32,
}

/// What the model made of the pairs.
#[derive(Default)]
pub struct Judged {
    /// For each find, whether it is there on only one date. None if the model did not say.
    pub has_changed: Vec<Option<bool>>,
    /// Why a sheet had no answer, if one had none.
    pub failure: Option<String>,
    /// Requests sent.
    pub calls: u32,
    /// What they used.
    pub tokens: Tokens,
}

impl PairJudge<'_> {
    /// The finds on one sheet.
    pub const PAIRS: usize = (COLUMNS * ROWS) as usize;

    /// Judges as many as the budget allows, in order.
    pub async fn judge(&self, finds: &[&Feature]) -> Judged {
        let budget = Budget::new(self.max_calls);
        let asked =
            finds.chunks(Self::PAIRS).map_while(|sheet| Some(self.ask(sheet, budget.promise()?)));
        let answers: Vec<_> =
            stream::iter(asked.collect::<Vec<_>>()).buffered(AT_ONCE).collect().await;
        let (calls, tokens) = budget.used();
        let mut judged = Judged { calls, tokens, ..Judged::default() };
        for (sheet, answer) in finds.chunks(Self::PAIRS).zip(answers) {
            judged
                .has_changed
                .extend((0..sheet.len()).map(|index| Some(answer.as_ref().ok()?[index])));
            judged.failure = judged.failure.or(answer.err());
        }
        judged.has_changed.resize(finds.len(), None);
        judged
    }

    async fn ask(&self, finds: &[&Feature], calls: Calls<'_>) -> Result<Vec<bool>, String> {
        let ImageSpec::Model(side) = self.model.eye(MAX_PASSES) else {
            return Err("no model takes part".to_owned());
        };
        let (image, earlier) = self.draw(finds, side).await?;
        let view = View {
            image,
            metres: None,
            footprint: None,
            window: self.scopes[1].window,
            in_capture: Rect::WHOLE,
            focus: Rect::WHOLE,
            enlargement: 1.0,
            is_sheet: true,
        };
        let brief = Brief {
            query: self.query,
            context: &Context::default(),
            pass: MAX_PASSES,
            purpose: Purpose::Compare,
            reason: "",
            categories: &[],
            earlier,
            is_marked: true,
            is_bulk: false,
            closer_looks: 0,
            calls: &calls,
        };
        let picked = Mutex::new(Vec::new());
        let sink = |seen| {
            if let Seen::Finding(finding) = seen {
                picked.lock().extend(finding.revises);
            }
        };
        match self.model.look(view, &brief, &sink).await.ending {
            Ending::Whole => {
                Ok(brief.earlier.iter().map(|one| picked.lock().contains(&one.id)).collect())
            }
            Ending::Truncated(cause) | Ending::Failed(cause) | Ending::Unreachable(cause) => {
                Err(cause)
            }
        }
    }

    async fn draw(
        &self,
        finds: &[&Feature],
        side: u32,
    ) -> Result<(RgbaImage, Vec<Earlier>), String> {
        let pitch = side / COLUMNS;
        let inner = pitch / 2 - GUTTER;
        let size =
            Size::from((side, (finds.len() as u32).div_ceil(COLUMNS) * (inner + 2 * GUTTER)));
        let mut image = RgbaImage::from_pixel(size.width, size.height, Rgba([0, 0, 0, 255]));
        let mut marked = Vec::new();
        for (find, index) in finds.iter().zip(0_u32..) {
            let bounds: Rect<Pixel> =
                self.scopes[1].source.grid().bounds_of(find).ok_or("a find is off the imagery")?;
            let window = self.scopes[1].surroundings(bounds, 2.2, 14.0);
            let mut frame = Rect::<Unit>::WHOLE;
            for (scope, date) in self.scopes.iter().zip(0..) {
                let [x, y] = [
                    index % COLUMNS * pitch + GUTTER + date * (inner + 1),
                    index / COLUMNS * (inner + 2 * GUTTER) + GUTTER,
                ];
                let patch = scope
                    .source
                    .read(window, (inner, inner).into())
                    .await
                    .map_err(|error| error.to_string())?;
                imageops::replace(&mut image, &patch.image, x.into(), y.into());
                let panel = Rect::of(size).relative([x, y, inner, inner].map(f64::from).into());
                frame = panel.stitch(window.relative(bounds));
                marks::draw_panel(&mut image, panel, frame, index + 1, None);
            }
            let finding = Finding::new(find.properties.source, &find.properties.category, frame);
            marked.push(Earlier { id: index.to_string(), finding });
        }
        Ok((image, marked))
    }
}
