//! The MCP front end. Each tool's comment is shown to the assistant.

mod answers;
mod parameters;
mod relay;
mod session;
mod wording;

use std::{path::PathBuf, sync::Arc, time::Duration};

use answers::{answer, answer_with_images, paged};
use geoloupe_core::api::{Edit, SearchRequest};
use geoloupe_engine::{Config, Error};
use parameters::{
    Export, Finds, NewSearch, OneSearch, Page, Reply, Totals, Verdict, Watch, converted,
};
use rmcp::{
    ServerHandler, handler::server::wrapper::Parameters, model::CallToolResult, tool, tool_handler,
    tool_router,
};
use serde_json::{Value, json};
pub use session::Imagery;
use session::Session;

/// Clients often give up on a tool after a minute.
const LONGEST_WAIT_SECONDS: u8 = 50;

#[derive(Clone)]
pub struct Tools(Arc<Session>);

impl Tools {
    pub async fn open(
        config: Config,
        imagery: Imagery,
        export_dir: PathBuf,
    ) -> Result<Self, Error> {
        Ok(Self(Arc::new(Box::pin(Session::open(config, imagery, export_dir)).await?)))
    }

    pub async fn close(&self) {
        self.0.close().await;
    }

    /// Waits for the search's end or, if the assistant is its model, for its next prompt.
    async fn wait(&self, watch: Watch) -> Result<(Value, Option<(u64, relay::Prompt)>), Error> {
        let seconds = watch.wait_seconds.unwrap_or(LONGEST_WAIT_SECONDS / 2);
        if seconds > LONGEST_WAIT_SECONDS {
            return Err(Error::refused(format!(
                "`wait_seconds` must be at most {LONGEST_WAIT_SECONDS}"
            )));
        }
        let assisted = self.0.assisting(&watch.search).await;
        let service = assisted.unwrap_or(&self.0.service);
        let prompt = tokio::select! {
            biased;
            prompt = self.0.relay.next(), if assisted.is_some() => Some(prompt),
            _ = service.wait_for(&watch.search, Duration::from_secs(seconds.into())) => None,
        };
        let info = service.search(&watch.search)?;
        let is_running = info.report.status == geoloupe_core::Status::Running;
        Ok((answers::search(&info), prompt.filter(|_| is_running)))
    }
}

#[tool_router]
impl Tools {
    /// List the imagery that can be searched.
    #[tool(annotations(read_only_hint = true))]
    async fn list_sources(&self, Parameters(page): Parameters<Page>) -> CallToolResult {
        answer(self.0.service.sources().await.and_then(|sources| {
            paged("sources", &sources, &page, |source| {
                json!({
                    "id": source.id, "name": source.name, "bbox": source.bbox.or(source.home), "size": source.size,
                    "metres_per_pixel": source.metres_per_pixel, "terms": source.terms,
                })
            })
        }))
    }

    /// Say how a query is understood, and what the search would take. Nothing is spent.
    #[tool(annotations(read_only_hint = true))]
    async fn estimate_search(&self, Parameters(search): Parameters<NewSearch>) -> CallToolResult {
        let estimate = async {
            let request = converted(search)?;
            Ok(json!(self.0.service_for(&request).await?.estimate(request).await?))
        };
        answer(Box::pin(estimate).await)
    }

    /// Start a search. It runs on by itself; `next` names the tool that follows it.
    #[tool(annotations(destructive_hint = false))]
    async fn start_search(&self, Parameters(search): Parameters<NewSearch>) -> CallToolResult {
        let start = async {
            let request: SearchRequest = converted(search)?;
            let next =
                if self.0.needs_assistant(&request) { "next_prompt" } else { "watch_search" };
            let mut started = answers::search(&Box::pin(self.0.start(request)).await?);
            started["next"] = next.into();
            Ok(started)
        };
        answer(start.await)
    }

    /// Wait for a search to end, and give its answer. Pass its warnings on to the user.
    /// `complete` means that every region was looked at, not that nothing was missed.
    #[tool(annotations(read_only_hint = true))]
    async fn watch_search(&self, Parameters(watch): Parameters<Watch>) -> CallToolResult {
        answer(self.wait(watch).await.map(|(mut search, prompt)| {
            if prompt.is_some() {
                search["next"] = "next_prompt".into();
            }
            search
        }))
    }

    /// Stop a search. What it has found stays.
    #[tool(annotations(destructive_hint = false))]
    async fn stop_search(
        &self,
        Parameters(OneSearch { search }): Parameters<OneSearch>,
    ) -> CallToolResult {
        let service = self.0.assisting(&search).await.unwrap_or(&self.0.service);
        answer(service.cancel(&search).await.map(|info| answers::search(&info)))
    }

    /// List earlier searches, newest first, with those made on the page.
    #[tool(annotations(read_only_hint = true))]
    async fn list_searches(&self, Parameters(page): Parameters<Page>) -> CallToolResult {
        answer(self.0.service.searches().and_then(|searches| {
            paged("searches", &searches, &page, |info| {
                json!({ "search": info.id, "title": info.title, "created": info.created, "status": info.report.status })
            })
        }))
    }

    /// List a page of a search's finds, each with its point and measures.
    #[tool(annotations(read_only_hint = true))]
    async fn list_finds(
        &self,
        Parameters(Finds { search, filter, page }): Parameters<Finds>,
    ) -> CallToolResult {
        let finds = converted(filter).and_then(|filter| self.0.service.finds(&search, &filter));
        answer(finds.and_then(|finds| paged("finds", &finds, &page, answers::find)))
    }

    /// List a search's counts and areas, by category and zone, as they stand after review.
    #[tool(annotations(read_only_hint = true))]
    async fn list_totals(
        &self,
        Parameters(Totals { search, page }): Parameters<Totals>,
    ) -> CallToolResult {
        let info = self.0.service.search(&search);
        answer(
            info.and_then(|info| paged("totals", &info.report.totals, &page, |total| json!(total))),
        )
    }

    /// Show a page of finds on the imagery, marked from 1 in the order of `marks`. A page of one
    /// find gives a close look.
    #[tool(annotations(read_only_hint = true))]
    async fn show_finds(
        &self,
        Parameters(Finds { search, filter, page }): Parameters<Finds>,
    ) -> CallToolResult {
        let show = async {
            let finds = self.0.service.finds(&search, &converted(filter)?)?;
            let picture = self.0.service.marked_picture(&search, page.of(&finds)?).await?;
            Ok((paged("marks", &finds, &page, |find| json!(find.id))?, vec![picture]))
        };
        answer_with_images(show.await)
    }

    /// Accept, reject or recategorise finds. Rejected ones leave the totals and the exports.
    #[tool(annotations(destructive_hint = false, idempotent_hint = true))]
    async fn review_finds(&self, Parameters(verdict): Parameters<Verdict>) -> CallToolResult {
        let Verdict { search, finds, review, category } = verdict;
        let edit = async {
            if finds.is_empty() || (review.is_none() && category.is_none()) {
                return Err(Error::refused("give `finds`, and a `review` or a `category`"));
            }
            let edit: Edit = converted(json!({ "review": review, "category": category }))?;
            let edits = finds.into_iter().map(|find| (find, edit.clone())).collect();
            self.0.service.clone().edit(search.clone(), edits).await?;
            Ok(answers::search(&self.0.service.search(&search)?))
        };
        answer(edit.await)
    }

    /// Write a finished search to a new file in the export folder, and give its path.
    #[tool(annotations(destructive_hint = false))]
    async fn export_search(&self, Parameters(export): Parameters<Export>) -> CallToolResult {
        let Export { search, format, geometry, filter } = export;
        let write = async {
            let service = self.0.service.clone();
            if service.search(&search)?.report.status == geoloupe_core::Status::Running {
                return Err(Error::refused("the search is still running. Wait for it, or stop it"));
            }
            let (geometry, filter) =
                (converted(geometry.as_deref().unwrap_or("outline"))?, converted(filter)?);
            let download = if format == "report" {
                service.report(&search, geometry, &filter, false, true).await?
            } else {
                service.export(search, converted(format)?, geometry, filter, false).await?
            };
            Ok(json!({ "path": self.0.save(&download)?, "bytes": download.bytes.len() }))
        };
        answer(write.await)
    }

    /// As a search's vision model, get its next prompt and image. Look, then call `answer_prompt`.
    /// Repeat until `status` is no longer `running`.
    #[tool(annotations(read_only_hint = true))]
    async fn next_prompt(&self, Parameters(watch): Parameters<Watch>) -> CallToolResult {
        answer_with_images(self.wait(watch).await.map(|waited| match waited {
            (_, Some((number, prompt))) => (
                json!({ "status": "running", "prompt": number, "text": prompt.text }),
                prompt.images,
            ),
            (search, None) => (search, Vec::new()),
        }))
    }

    /// Reply to a prompt from `next_prompt`.
    #[tool(annotations(destructive_hint = false))]
    async fn answer_prompt(
        &self,
        Parameters(Reply { prompt, reply }): Parameters<Reply>,
    ) -> CallToolResult {
        let reply = reply.as_str().map_or_else(|| reply.to_string(), str::to_owned);
        answer(self.0.relay.answer(prompt, reply).map(|()| json!({ "next": "next_prompt" })))
    }
}

#[tool_handler(
    name = "geoloupe",
    instructions = "Finds, counts and measures things in satellite and aerial imagery. Call list_sources, then start_search and watch_search. The source `sample` is a drawn town for trying it out."
)]
impl ServerHandler for Tools {}
