//! Registers that the server keeps: a folder each under `registers/`, with the file as it came.
//!
//! A large one takes much memory to read. So one is read at a time, and only the records near a
//! search are held.

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{self, BufWriter, Seek, Write},
    path::PathBuf,
    sync::{Arc, LazyLock},
    time::Duration,
};

use bytes::Bytes;
use geo::BoundingRect;
use geoloupe_core::{
    Bbox, LonLat,
    api::{RegisterInfo, TableChoices},
    known::Record,
};
use geoloupe_engine::{
    Error, NamedRegister, Result,
    files::{Readers, parse_register, read_if_present, remove_stale, write_atomically},
};
use geoloupe_geodata::{LayerChoice, ReadOptions, Register};
use geoloupe_imagery::digest;
use parking_lot::Mutex;
use serde_json::json;
use tokio::runtime::{Builder, Runtime};

const RECORDS_FILE: &str = "records";
const CHOICES_FILE: &str = "choices.json";
const INFO_FILE: &str = "info.json";
/// How long one that no search is compared with is kept.
const KEEP_UNUSED: Duration = Duration::from_hours(30 * 24);
/// Past the farthest that a record may lie from its object, and room for the map to move.
const MARGIN_M: f64 = 1200.0;
/// Of all the parts that are held. The latest is held whatever its size.
const MOST_HELD_RECORDS: usize = 200_000;
const MOST_HELD_PARTS: usize = 16;

/// The records of one register in a box.
struct Part {
    id: String,
    bbox: Bbox,
    register: NamedRegister,
}

pub struct Registers {
    folder: PathBuf,
    /// Latest first.
    held: Mutex<VecDeque<Part>>,
}

impl Registers {
    /// Clears out the old ones that are not `in_use`.
    pub fn open(folder: PathBuf, in_use: &[String]) -> Self {
        remove_stale(&folder, |id| !in_use.iter().any(|used| used == id), KEEP_UNUSED);
        Self { folder, held: Mutex::default() }
    }

    /// Keeps a file, if it reads as a register. The same file by the same name gets the same id.
    pub async fn keep(
        &self,
        name: &str,
        bytes: Bytes,
        choices: TableChoices,
    ) -> Result<RegisterInfo> {
        let name: String = name.trim().chars().take(200).collect();
        let said = (choices != TableChoices::default())
            .then(|| serde_json::to_vec(&choices))
            .transpose()?;
        let id =
            digest([name.as_bytes(), &bytes].into_iter().chain(said.as_deref()))[..24].to_owned();
        let folder = self.folder.join(&id);
        let known = self.info(&id).ok();
        self.drop_large_parts();
        in_turn(move || {
            let info = if let Some(info) = known {
                info
            } else {
                let Register { records, warning, .. } = parse(&bytes, choices)?;
                fs::create_dir_all(&folder).map_err(Error::failed_to("keep the register"))?;
                write_atomically(&folder.join(RECORDS_FILE), &bytes, Readers::Usual)?;
                if let Some(said) = said {
                    write_atomically(&folder.join(CHOICES_FILE), &said, Readers::Usual)?;
                }
                RegisterInfo { id, name, count: records.len(), warning }
            };
            // Also when it is there already, so that it counts as lately used.
            write_atomically(&folder.join(INFO_FILE), &serde_json::to_vec(&info)?, Readers::Usual)?;
            Ok(info)
        })
        .await
    }

    pub fn info(&self, id: &str) -> Result<RegisterInfo> {
        let is_id = id.chars().all(|letter| letter.is_ascii_hexdigit());
        let bytes = is_id.then(|| fs::read(self.folder.join(id).join(INFO_FILE)).ok()).flatten();
        let gone = || {
            Error::NotFound("that register is not on the server. Open its file again".to_owned())
        };
        Ok(serde_json::from_slice(&bytes.ok_or_else(gone)?)?)
    }

    /// The records that could bear on finds in a box.
    pub async fn near(&self, id: &str, bbox: Bbox) -> Result<NamedRegister> {
        let needed = bbox.grown(MARGIN_M / 2.0).corners();
        let is_enough =
            |part: &&Part| part.id == id && needed.iter().all(|corner| part.bbox.holds(*corner));
        if let Some(part) = self.held.lock().iter().find(is_enough) {
            return Ok(part.register.clone());
        }
        let name = self.info(id)?.name;
        self.drop_large_parts();
        let bbox = bbox.grown(MARGIN_M);
        let part = self.with_register(id, move |register| Ok(part_in(register, bbox))).await?;
        let register = NamedRegister { name, register: Arc::new(part) };
        let mut held = self.held.lock();
        held.truncate(MOST_HELD_PARTS - 1);
        held.push_front(Part { id: id.to_owned(), bbox, register: register.clone() });
        let records = |part: &Part| part.register.register.records.len();
        while held.len() > 1 && held.iter().map(records).sum::<usize>() > MOST_HELD_RECORDS {
            held.pop_back();
        }
        Ok(register)
    }

    /// A register as a GeoJSON collection with the members of `info`, in a temporary file.
    pub async fn as_geojson(&self, info: &RegisterInfo) -> Result<File> {
        let mut collection = json!(info);
        collection["type"] = "FeatureCollection".into();
        let write = move |register: Register| {
            let mut file = BufWriter::new(tempfile::tempfile()?);
            let members = collection.to_string();
            write!(file, "{},\"features\":[", &members[..members.len() - 1])?;
            for (index, feature) in register.into_features().enumerate() {
                write!(file, "{}{feature}", if index == 0 { "" } else { "," })?;
            }
            file.write_all(b"]}")?;
            let mut file = file.into_inner()?;
            file.rewind().map(|()| file)
        };
        let failed = Error::failed_to::<io::Error>("write the register as GeoJSON");
        self.with_register(&info.id, move |register| write(register).map_err(failed)).await
    }

    /// Makes room for reading a register.
    fn drop_large_parts(&self) {
        self.held
            .lock()
            .retain(|part| part.register.register.records.len() < MOST_HELD_RECORDS / 4);
    }

    async fn with_register<T: Send + 'static>(
        &self,
        id: &str,
        work: impl FnOnce(Register) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let path = self.folder.join(id).join(RECORDS_FILE);
        in_turn(move || {
            let choices = read_if_present(&path.with_file_name(CHOICES_FILE))?;
            let choices = choices.map(|said| serde_json::from_slice(&said)).transpose()?;
            let bytes = fs::read(path).map_err(Error::failed_to("read the register"))?;
            work(parse(&bytes, choices.unwrap_or_default())?)
        })
        .await
    }
}

/// Runs one piece of work at a time, always on the same thread.
///
/// The allocator keeps freed memory by thread, so on several the peaks would add up.
async fn in_turn<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    static READER: LazyLock<io::Result<Runtime>> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).build());
    let reader = READER.as_ref().map_err(Error::failed_to("read the register"))?;
    reader.spawn(async { work() }).await.map_err(Error::failed_to("read the register"))?
}

fn parse(bytes: &[u8], TableChoices { columns, id, crs, layer }: TableChoices) -> Result<Register> {
    let crs = crs.as_deref().map(str::parse).transpose().map_err(Error::refused)?;
    let options = ReadOptions { layers: LayerChoice::new(layer), field: id, columns, crs };
    let register = parse_register(bytes, &options, "the register")?;
    options.layers.check().map_err(Error::refused).map(|()| register)
}

/// The records in a box, or else some that would be in it with their axes swapped, to show that mistake.
fn part_in(register: Register, bbox: Bbox) -> Register {
    let bounds = |record: &Record| record.shape.bounding_rect().map(Bbox::from);
    let is_inside = |record: &&Record| bounds(record).is_some_and(|bounds| bbox.touches(bounds));
    let is_swapped = |record: &&Record| {
        bounds(record).map(Bbox::centre).is_some_and(|at| bbox.holds(LonLat::new(at.lat, at.lon)))
    };
    // Copies, so that the few that stay do not hold on to the memory around them.
    let mut records: Vec<_> = register.records.iter().filter(is_inside).cloned().collect();
    if records.is_empty() {
        records.extend(register.records.iter().filter(is_swapped).take(1000).cloned());
    }
    Register { records, ..register }
}
