//! `geoloupe doctor`.

use geoloupe_engine::{Engine, Result};

use super::{Exit, announce_model, options::Options, printable, to_stdout};

/// The exit status is the model's, if there is one: a public service that is down is no fault here.
pub async fn run(options: Options) -> Result<Exit> {
    let engine = Engine::new(options.into())?;
    let mut tried = engine.try_catalogue().await;
    if engine.config.offline {
        tried.retain(|(_, outcome)| {
            !outcome.as_ref().is_err_and(|error| error.to_string().contains("--offline"))
        });
    }
    for (name, outcome) in &tried {
        let said = outcome.as_ref().map_or_else(ToString::to_string, |()| "answers".to_owned());
        to_stdout(format!("{name}: {}\n", printable(&said)).as_bytes())?;
    }
    if engine.model.get().is_none() && tried.iter().any(|(_, outcome)| outcome.is_ok()) {
        return to_stdout(b"No vision model is configured.\n").map(|()| Exit::Complete);
    }
    let model = engine.model_for("the doctor")?;
    announce_model(&engine);
    let diagnosis = geoloupe_vision::examine(&model).await;
    to_stdout(format!("{}\n", printable(&diagnosis.text)).as_bytes())?;
    Ok(if diagnosis.is_ready { Exit::Complete } else { Exit::Failed })
}
