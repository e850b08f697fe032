//! The scene summary: one more call, about the place as a whole.

use std::ops::ControlFlow;

use async_trait::async_trait;
use geoloupe_core::{Scene, api::ReplyLimits};
use geoloupe_search::{Brief, Narration, Narrator, View};
use serde_json::{Value, json};

use crate::{
    Model,
    client::Question,
    grounding::{Frame, Marks, text_of},
    prompt::{self, object},
    reply::Reply,
};

const MAX_SUGGESTIONS: usize = 4;

#[async_trait]
impl Narrator for Model {
    async fn narrate(&self, view: View, brief: &Brief<'_>) -> Result<Narration, String> {
        let (image_url, size) = self.encode(view.image.clone()).await?;
        let frame = Frame { profile: &self.profile, size, marks: Marks::None };
        let question = Question {
            prompt: prompt::for_scene(&view, brief, &frame),
            image_url,
            schema: schema(),
            limits: ReplyLimits::default(),
        };
        let mut reply = Reply::default();
        let mut reader = |text: &str| {
            reply.push(text);
            ControlFlow::Continue(())
        };
        self.ask(&question, brief.calls, &mut reader, &|_| {})
            .await
            .map_err(|fault| fault.to_string())?;
        let answer = reply.into_object().filter(|answer| answer["kind"].is_string());
        let answer = answer.ok_or("the model did not answer with the JSON that was asked for")?;
        let list = |name| answer[name].as_array().into_iter().flatten();
        let suggestions = list("suggestions")
            .filter_map(Value::as_str)
            .filter(|text| (1..=120).contains(&text.len()));
        Ok(Narration {
            scene: Scene {
                kind: text_of(&answer, "kind"),
                suggestions: suggestions.take(MAX_SUGGESTIONS).map(str::to_owned).collect(),
            },
            purposes: list("purposes")
                .map(|item| (text_of(item, "id"), text_of(item, "purpose")))
                .collect(),
        })
    }

    fn image_side(&self) -> u32 {
        self.profile.image_side
    }
}

fn schema() -> Value {
    let text = || json!({ "type": "string" });
    let list = |items: Value| json!({ "type": "array", "items": items });
    object([
        ("kind", text()),
        ("suggestions", list(text())),
        ("purposes", list(object([("id", text()), ("purpose", text())]))),
    ])
}
