//! One look by a model: what is drawn, and what is asked.

use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{AnalystKind, Purpose, Rect, Unit, api::ReplyLimits, words};
use geoloupe_search::{
    Analyst, Brief, Ending, ImageSpec, Outcome, Request, Seen, Sink, View, marks::MarkGrid,
};

use crate::{
    Grounding, Model,
    client::{Fault, Question},
    grounding::{Frame, Marks},
    prompt,
    reading::Reading,
    reply::Reply,
    things,
};

/// A model, set for one query.
pub struct Vision {
    model: Arc<Model>,
    query: String,
    refines_all: bool,
    limits: ReplyLimits,
}

impl Vision {
    /// With `refine`, or a query that asks for precision, every grid mark gets a close look.
    pub fn new(model: Arc<Model>, query: &str, refine: bool) -> Self {
        let asks = words(query).iter().any(|word| {
            ["exact", "exactly", "precise", "precisely", "refine"].contains(&word.as_str())
        });
        Self {
            model,
            query: query.to_owned(),
            refines_all: refine || asks,
            limits: ReplyLimits::default(),
        }
    }

    /// With these limits on the replies, in place of the model's own.
    pub fn with_limits(self, limits: ReplyLimits) -> Self {
        Self { limits, ..self }
    }
}

#[async_trait]
impl Analyst for Vision {
    fn name(&self) -> &'static str {
        self.kind().name()
    }

    fn kind(&self) -> AnalystKind {
        AnalystKind::Vision
    }

    fn model(&self) -> Option<&str> {
        Some(&self.model.connection.model)
    }

    fn eye(&self, _pass: u8) -> ImageSpec {
        ImageSpec::Model(self.model.profile.image_side)
    }

    async fn look(&self, view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        let mut image = view.image.clone();
        let marks = match (self.model.settings.grounding, brief.purpose) {
            _ if brief.is_marked => Marks::Candidates(&brief.earlier),
            (Grounding::Boxes, _) | (_, Purpose::Verify) => Marks::None,
            (Grounding::Marks, _) => {
                let grid = MarkGrid::over(image.dimensions().into());
                grid.draw(&mut image);
                Marks::Grid(grid)
            }
        };
        let (image_url, size) = match self.model.encode(image).await {
            Ok(encoded) => encoded,
            Err(cause) => return Ending::Failed(cause).into(),
        };
        let frame = Frame { profile: &self.model.profile, size, marks };
        let question = Question {
            prompt: prompt::for_look(&view, brief, &frame),
            image_url,
            schema: prompt::schema(&frame),
            limits: self.limits,
        };
        let mut reply = Reply::default();
        let mut reading = Reading::new(frame, sink);
        let mut reader =
            |text: &str| reply.push(text).into_iter().try_for_each(|piece| reading.take(piece));
        let warn = |text| sink(Seen::Warning(text));
        let asked = self.model.ask(&question, brief.calls, &mut reader, &warn).await;
        let (held_back, shape) = reply.finish();
        let ran_away = held_back.into_iter().try_for_each(|piece| reading.take(piece)).is_break();
        let ending = reading.ending(if ran_away { Err(Fault::Runaway) } else { asked }, shape);
        reading.conclude(ending, brief, self.refines_all)
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        let sweep = Request::new(Purpose::Sweep, Rect::WHOLE, "Thorough sweep of the whole view");
        vec![Request { metres_per_pixel: Some(things::metres_per_pixel(&self.query)), ..sweep }]
    }
}
