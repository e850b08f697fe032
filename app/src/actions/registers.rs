//! The register that the next search is compared with.

use geoloupe_core::{
    Advice,
    api::{RegisterInfo, TableChoices},
};
use leptos::prelude::*;
use web_sys::File;

use crate::{
    api::{self, Answer, escaped},
    state::{Dialog, State},
};

impl State {
    /// Where a table's columns are not clear, the user is asked.
    pub async fn take_register(self, files: Vec<File>) -> Answer<()> {
        self.register_files.set(files);
        match self.read_register(TableChoices::default()).await {
            Err(problem) if problem.detail.contains(Advice::PickColumns.for_command_line()) => {
                self.dialog.set(Some(Dialog::Columns));
                Ok(())
            }
            answer => answer,
        }
    }

    pub async fn read_register(
        self,
        TableChoices { columns, id, crs, layer }: TableChoices,
    ) -> Answer<()> {
        let files = self.register_files.get_untracked();
        let said = [
            ("name", files.first().map(File::name)),
            ("columns", columns),
            ("id", id),
            ("crs", crs),
            ("layer", layer),
        ];
        let said = said.map(|(name, value)| {
            value.map(|value| format!("&{name}={}", escaped(&value))).unwrap_or_default()
        });
        let register: RegisterInfo =
            api::post_files(&format!("/api/registers?features=false{}", said.concat()), &files)
                .await?;
        self.warn_of(register.warning.as_deref());
        self.announcement.set(format!("The next search is compared with {}", register.name));
        self.next.register.set(Some(register));
        Ok(())
    }

    pub fn remove_register(self) {
        self.next.register.set(None);
        self.register_files.set(Vec::new());
        self.next.draft.write().known_within = None;
    }
}
