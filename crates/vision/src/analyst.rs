//! One look by a model: what is drawn, and what is asked.

use std::sync::Arc;

use async_trait::async_trait;
use geoloupe_core::{AnalystKind, Purpose, Rect, Unit, words};
use geoloupe_search::{
    Analyst, Brief, Ending, ImageSpec, Outcome, Request, Sink, View, marks::MarkGrid,
};

use crate::{
    Grounding, Model,
    client::{Fault, Question},
    grounding::{Frame, Marks},
    prompt,
    reading::Reading,
    reply::Reply,
    sweep,
};

/// A model, set for one query.
pub struct Vision {
    model: Arc<Model>,
    query: String,
    refines_all: bool,
}

impl Vision {
    /// With `refine`, or a query that asks for precision, every grid mark gets a close look.
    pub fn new(model: Arc<Model>, query: &str, refine: bool) -> Self {
        let asks = words(query).iter().any(|word| {
            ["exact", "exactly", "precise", "precisely", "refine"].contains(&word.as_str())
        });
        Self { model, query: query.to_owned(), refines_all: refine || asks }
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

    async fn look(&self, mut view: View, brief: &Brief<'_>, sink: Sink<'_>) -> Outcome {
        let mut image = std::mem::take(&mut view.image);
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
        let frame = Frame { format: self.model.profile.box_format, size, marks };
        let question = Question {
            prompt: prompt::for_look(&view, brief, &frame),
            image_url,
            schema: prompt::schema(&frame),
        };
        let mut reply = Reply::default();
        let mut reading = Reading::new(frame, sink);
        let mut reader =
            |text: &str| reply.push(text).into_iter().try_for_each(|piece| reading.take(piece));
        let asked = self.model.ask(&question, brief.calls, &mut reader).await;
        let (held_back, shape) = reply.finish();
        let ran_away = held_back.into_iter().try_for_each(|piece| reading.take(piece)).is_break();
        let ending = reading.ending(if ran_away { Err(Fault::Runaway) } else { asked }, shape);
        reading.conclude(ending, brief, self.refines_all)
    }

    fn sweeps(&self) -> Vec<Request<Unit>> {
        let sweep = Request::new(Purpose::Sweep, Rect::WHOLE, "Thorough sweep of the whole view");
        vec![Request { metres_per_pixel: Some(sweep::metres_per_pixel(&self.query)), ..sweep }]
    }
}
