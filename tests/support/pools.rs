use super::{
    binary::Sandbox,
    images::{geotiff, lawn},
    model::{Model, reply, thing},
};

/// Three pools of 7 m, at longitudes 10.0005, 10.0015 and 10.0025 and latitude 0.999, the model
/// that sees them, and the flags for both.
pub async fn pools(sandbox: &Sandbox) -> (Model, String) {
    let image = lawn(300, 200);
    sandbox.write("scene.tif", geotiff(&image, 4326, [10.0, 1.0], 1e-5));
    let pool = |x: f64| thing("swimming_pool", [x / 6.0 - 0.01, 0.485, 0.02, 0.03]);
    let model = Model::saying(reply(&[1.0, 3.0, 5.0].map(pool), &[])).await;
    let flags = format!("--imagery scene.tif {}", model.flags());
    (model, flags)
}
