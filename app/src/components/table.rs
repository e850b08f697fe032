//! A page of features as a table. A heading sorts the whole list.

use leptos::{ev::MouseEvent, prelude::*};

use crate::{
    model::{Item, Sort, listing},
    state::State,
};

#[component]
pub fn Table(items: Memo<Vec<Item>>, pick: Callback<(String, bool)>) -> impl IntoView {
    let state = State::get();
    let sort = state.open.sort;
    let heading = move |label: &'static str, [up, down]: [Sort; 2]| {
        let order = move || match sort.get() {
            chosen if chosen == up => Some("ascending"),
            chosen => (chosen == down).then_some("descending"),
        };
        let turn = move |_| sort.set(if sort.get() == up { down } else { up });
        view! {
            <th aria-sort=order>
                <button class="plain" on:click=turn>
                    {label}
                </button>
            </th>
        }
    };
    let row = move |item: Item| {
        let find = item.properties.clone();
        let id = StoredValue::new(item.id.clone());
        let others =
            [find.change.map(|change| change.adjective().to_owned()), find.zone, find.known_id];
        view! {
            <tr>
                <td>
                    <label class="check">
                        <input
                            type="checkbox"
                            prop:checked=move || state.open.picked.read().contains(&id.get_value())
                            on:click=move |event: MouseEvent| {
                                pick.run((id.get_value(), event.shift_key()));
                            }
                        />
                        {find.name}
                    </label>
                </td>
                <td>{find.category.replace('_', " ")}</td>
                <td>{find.confidence.map(|confidence| format!("{:.0}%", confidence * 100.0))}</td>
                <td>{find.area_m2.map(listing::area_text)}</td>
                <td>{find.review.word()}</td>
                <td>{others.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</td>
            </tr>
        }
    };
    view! {
        <table>
            <thead>
                <tr>
                    <th>"Name"</th>
                    {heading("Category", [Sort::Category; 2])}
                    {heading("Confidence", [Sort::Doubtful, Sort::Confident])}
                    {heading("Area", [Sort::Smallest, Sort::Largest])}
                    {heading("Review", [Sort::Review; 2])}
                    <th>"Change, zone and record"</th>
                </tr>
            </thead>
            <tbody>
                <For each=move || items.get() key=Item::version children=row />
            </tbody>
        </table>
    }
}
