//! A search in cells, with a model that can be made to hang or fail part of the way through.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use serde_json::{Value, json};

use super::{
    binary::Sandbox,
    features,
    images::geotiff,
    model::{Model, fails, reply, says, stalls_after, thing},
};

/// Six cells of the test scene, each with a capture and one window.
pub const CELLS: usize = 6;
pub const CALLS: usize = 2 * CELLS;
pub const SEARCH: &str =
    "search boats --imagery scene.tif --thorough --cell-size 100 --max-calls 30";

pub fn write_scene(sandbox: &Sandbox, name: &str, shade: u8) {
    let image =
        image::RgbImage::from_fn(900, 600, |x, y| [(x / 4) as u8, (y / 3) as u8, shade].into());
    sandbox.write(name, geotiff(&image, 4326, [10.0, 0.0], 3e-6));
}

/// Sees a boat in the middle of each window, named for its colour. From call number `limit` on it
/// hangs, or fails.
pub async fn model(limit: usize, hangs: bool) -> (Model, Arc<AtomicUsize>) {
    let limit = Arc::new(AtomicUsize::new(limit));
    let shared_limit = limit.clone();
    let model = Model::new(move |call| match call.number >= shared_limit.load(Ordering::SeqCst) {
        true if hangs => stalls_after(""),
        true => fails(400, &json!({ "error": { "message": "out of order" } })),
        false if !call.prompt.contains("pass 2 of") => says(&reply(&[], &[])),
        false => {
            let mut boat = thing("boat", [0.45, 0.45, 0.1, 0.1]);
            boat["name"] = format!("{:?}", call.image[(call.image.width() / 2, 9)].0).into();
            says(&reply(&[boat], &[]))
        }
    });
    (model.await, limit)
}

pub fn mend(limit: &AtomicUsize) {
    limit.store(usize::MAX, Ordering::SeqCst);
}

/// The features of a run that nothing disturbs.
pub async fn unbroken(sandbox: &Sandbox) -> Value {
    let (model, _) = model(usize::MAX, false).await;
    let result = sandbox.run(&format!("{SEARCH} {}", model.flags())).await.json(0);
    assert_eq!((features(&result).len(), model.calls().len()), (CELLS, CALLS));
    result["features"].clone()
}
