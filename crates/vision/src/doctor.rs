//! Trying a model on a drawn image.

use std::{ops::ControlFlow, time::Instant};

use geoloupe_core::{
    Point, Purpose, Rect, Size, Unit,
    api::{Diagnosis, ReplyLimits},
};
use geoloupe_search::{Brief, Budget, Context, View};
use image::{Rgba, RgbaImage};

use crate::{
    BoxFormat, Model,
    client::Question,
    grounding::{Frame, Marks, written_box},
    prompt,
    reply::{Piece, Reply, ReplyShape},
};

/// Off the diagonal of a wide image, so that each box format gives different numbers for it.
const TARGET: Rect<Unit> = Rect::new(0.15, 0.55, 0.2, 0.25);
/// Room for a few parameters to be refused.
const CALLS: u32 = 6;

/// Asks the model to box a red rectangle, and works out how it wrote the box.
pub async fn examine(model: &Model) -> Diagnosis {
    let started = Instant::now();
    let name = &model.connection.model;
    let host = model.connection.host();
    let set = model.profile.box_format;
    let tried = trial(model).await;
    let other = tried.clone().ok().flatten().filter(|found| *found != set);
    let (is_ready, text) = match tried {
        Err(cause) => (false, format!("{name} at {host} cannot be used: {cause}.")),
        Ok(found) => {
            let verdict = match found {
                Some(found) if found == set => format!("It boxed the test shape in the {found} format, as configured."),
                Some(found) => format!("It was asked for {set} boxes and wrote {found}: use --box-format {found}."),
                None => "But its box misses the test shape in every format. Try --grounding marks, or --analyst hybrid.".to_owned(),
            };
            (
                found == Some(set),
                format!(
                    "{name} at {host} answers, in {:.1} s. {verdict}",
                    started.elapsed().as_secs_f64()
                ),
            )
        }
    };
    Diagnosis { is_ready, text, box_format: other.map(|format| format.to_string()) }
}

async fn trial(model: &Model) -> Result<Option<BoxFormat>, String> {
    let side = f64::from(model.profile.image_side);
    let (image_url, size) = model.encode(draw(Size::nearest(side, side * 0.56))).await?;
    let budget = Budget::new(CALLS);
    let frame = Frame { profile: &model.profile, size, marks: Marks::None };
    let calls = budget.promise().ok_or("no calls are allowed")?;
    let view = View {
        image: RgbaImage::default(),
        metres: None,
        footprint: None,
        window: Rect::new(0.0, 0.0, 1.0, 1.0),
        in_capture: Rect::WHOLE,
        focus: Rect::WHOLE,
        enlargement: 1.0,
        is_sheet: false,
    };
    let brief = Brief {
        query: "Find the red rectangle",
        context: &Context::default(),
        pass: geoloupe_core::MAX_PASSES,
        purpose: Purpose::Capture,
        reason: "",
        categories: &[],
        earlier: Vec::new(),
        is_marked: false,
        is_bulk: false,
        closer_looks: 0,
        calls: &calls,
    };
    let question = Question {
        prompt: prompt::for_look(&view, &brief, &frame),
        image_url,
        schema: prompt::schema(&frame),
        limits: ReplyLimits::default(),
    };
    let mut reply = Reply::default();
    let mut pieces = Vec::new();
    let mut reader = |text: &str| {
        pieces.extend(reply.push(text));
        ControlFlow::Continue(())
    };
    model.ask(&question, &calls, &mut reader, &|_| {}).await.map_err(|fault| fault.to_string())?;
    match reply.finish() {
        (_, ReplyShape::Absent(text)) => {
            return Err(format!("it answered “{text}”, not the JSON that was asked for"));
        }
        (_, ReplyShape::Flawed(cause)) => return Err(cause.to_owned()),
        (held_back, _) => pieces.extend(held_back),
    }
    let written = pieces
        .iter()
        .find_map(|piece| if let Piece::Item(_, item) = piece { written_box(item) } else { None });
    let overlap = |format: BoxFormat| {
        written.and_then(|written| format.read(written, size)).map_or(0.0, |rect| rect.iou(TARGET))
    };
    Ok([model.profile.box_format]
        .into_iter()
        .chain(BoxFormat::ALL)
        .find(|format| overlap(*format) >= 0.4))
}

fn draw(size: Size) -> RgbaImage {
    let target = Rect::of(size).stitch(TARGET);
    let colour = |x: u32, y: u32| {
        if target.holds(Point::new(x.into(), y.into())) {
            [230, 20, 20, 255]
        } else {
            [96, 122, 84, 255]
        }
    };
    RgbaImage::from_fn(size.width, size.height, |x, y| Rgba(colour(x, y)))
}
