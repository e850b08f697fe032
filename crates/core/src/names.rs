//! What people call things. The detector, OpenStreetMap's tags and a click all go by these.

/// What the embedded nets find.
pub const BUILT_IN: [&str; 6] =
    ["solar_panel", "swimming_pool", "vehicle", "building", "tree", "wind_turbine"];

/// A category, its other names, and the names of its kinds. All are singular.
const NAMES: [(&str, &str, &str); 13] = [
    (
        "solar_panel",
        "solar, solar array, solar module, solar cell, solar roof, solar rooftop, rooftop solar, \
         solar installation, solar system, solar power, solar pv, solar farm, solar park, \
         solar plant, solarpanel, panel, pv, photovoltaic, pv panel, pv array, pv module, \
         pv system, pv installation, photovoltaic panel, photovoltaic array, photovoltaic module, \
         photovoltaic system, photovoltaic installation",
        "array",
    ),
    ("swimming_pool", "pool, swimmingpool, backyard pool, outdoor pool", ""),
    (
        "vehicle",
        "car, automobile, auto, motor vehicle, motorcar",
        "van, truck, lorry, bus, suv, pickup, taxi, caravan, camper",
    ),
    (
        "building",
        "house, home, roof, rooftop, structure, dwelling, building footprint, footprint",
        "warehouse, shed, barn, garage, factory, school, church, villa, hangar, apartment",
    ),
    ("tree", "tree crown, treetop, tree canopy", "palm, conifer, pine, oak"),
    ("wind_turbine", "turbine, windmill, wind mill, wind farm, wind generator, windturbine", ""),
    ("storage_tank", "tank", "silo"),
    ("pylon", "power tower, transmission tower", ""),
    ("tennis_court", "tennis", ""),
    ("basketball_court", "basketball", ""),
    ("football_pitch", "football, soccer", ""),
    ("car_park", "parking", ""),
    ("greenhouse", "glasshouse", ""),
];

fn split(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.split(", ").filter(|name| !name.is_empty())
}

/// The other names that mean all of a category, as "car" does for `vehicle`.
pub fn synonyms(category: &str) -> impl Iterator<Item = &'static str> + use<> {
    split(NAMES.iter().find(|entry| entry.0 == category).map_or("", |entry| entry.1))
}

/// The names that mean only some of it, as "van" does.
pub fn kinds(category: &str) -> impl Iterator<Item = &'static str> + use<> {
    split(NAMES.iter().find(|entry| entry.0 == category).map_or("", |entry| entry.2))
}
