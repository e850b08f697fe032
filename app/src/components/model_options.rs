//! The model dialog's budget, limits and prices. An empty field leaves the server's own value.

use geoloupe_core::{
    Prices,
    api::{ModelOptions, ReasoningEffort},
};
use leptos::prelude::*;

use super::controls::Choice;

const BOX_FORMATS: [(&str, &str); 5] = [
    ("", "By the model's name"),
    ("normalized", "normalized"),
    ("pixels", "pixels"),
    ("xyxy1000", "xyxy1000"),
    ("yxyx1000", "yxyx1000"),
];
const EFFORTS: [(Option<ReasoningEffort>, &str); 7] = [
    (None, "The model's own"),
    (Some(ReasoningEffort::None), "None"),
    (Some(ReasoningEffort::Minimal), "Minimal"),
    (Some(ReasoningEffort::Low), "Low"),
    (Some(ReasoningEffort::Medium), "Medium"),
    (Some(ReasoningEffort::High), "High"),
    (Some(ReasoningEffort::Xhigh), "Extra high"),
];

#[component]
pub fn OptionFields(options: RwSignal<ModelOptions>) -> impl IntoView {
    let saved = options.get_untracked();
    let whole = |number: Option<f64>| number.map(|number| number as u32);
    let prices =
        StoredValue::new([saved.prices.map(|one| one.input), saved.prices.map(|one| one.output)]);
    let set_price = move |index: usize, price| {
        prices.write_value()[index] = price;
        let [input, output] = prices.get_value();
        options.write().prices = input.or(output).map(|_| Prices {
            input: input.unwrap_or(Prices::ASSUMED.input),
            output: output.unwrap_or(Prices::ASSUMED.output),
        });
    };
    let box_format = move || {
        let options = options.read();
        let mut formats = BOX_FORMATS.into_iter().map(|(format, _)| format);
        formats.find(|format| options.box_format.as_deref() == Some(*format)).unwrap_or("")
    };
    let set_box_format = move |format: &str| {
        options.write().box_format = Some(format.to_owned()).filter(|format| !format.is_empty());
    };
    view! {
        <details class="options">
            <summary>"Budget, limits and prices"</summary>
            <div class="pairs">
                <Number
                    label="Budget, in calls a search"
                    usual="20"
                    value=saved.max_calls.map(f64::from)
                    change=move |number| options.write().max_calls = whole(number)
                />
                <Number
                    label="Time limit, in seconds of silence"
                    usual="120"
                    value=saved.model_timeout
                    change=move |number| options.write().model_timeout = number
                />
                <Number
                    label="Tokens a reply"
                    usual="By the model's name"
                    value=saved.max_tokens.map(f64::from)
                    change=move |number| options.write().max_tokens = whole(number)
                />
                <Choice
                    label="Thinking"
                    options=EFFORTS.to_vec()
                    value=Signal::derive(move || options.read().reasoning_effort)
                    change=Callback::new(move |effort| options.write().reasoning_effort = effort)
                />
                <Number
                    label="$ for a million tokens in"
                    usual="3 is assumed"
                    step="any"
                    value=prices.get_value()[0]
                    change=move |price| set_price(0, price)
                />
                <Number
                    label="$ for a million tokens out"
                    usual="15 is assumed"
                    step="any"
                    value=prices.get_value()[1]
                    change=move |price| set_price(1, price)
                />
                <Choice
                    label="Box format"
                    options=BOX_FORMATS.to_vec()
                    value=Signal::derive(box_format)
                    change=Callback::new(set_box_format)
                />
            </div>
        </details>
    }
}

#[component]
fn Number(
    label: &'static str,
    usual: &'static str,
    value: Option<f64>,
    #[prop(default = "1")] step: &'static str,
    change: impl Fn(Option<f64>) + 'static,
) -> impl IntoView {
    view! {
        <label>
            {label}
            <input
                type="number"
                min="0"
                step=step
                placeholder=usual
                value=value
                on:input=move |event| change(event_target_value(&event).parse().ok())
            />
        </label>
    }
}
