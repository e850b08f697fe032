//! Cells on a NATS JetStream work queue.
//!
//! Jobs go through the queue, which delivers them again until one is acknowledged. All else is a
//! plain request to the search's coordinator, and a worker acknowledges a job only once the
//! coordinator has its result.

mod config;
mod dispatcher;
mod executor;
mod wire;
mod worker;

use std::time::Duration;

use async_nats::{
    Client,
    jetstream::{
        self,
        consumer::{PullConsumer, pull},
        stream::{self, RetentionPolicy, Stream},
    },
};
pub use config::QueueConfig;
use geoloupe_engine::{Error, Result};
pub use worker::Worker;

const STREAM: &str = "GEOLOUPE_CELLS";
const CONSUMER: &str = "workers";
/// A cell whose worker has been silent for this long goes to another.
const DEADLINE: Duration = Duration::from_secs(10);
const HEARTBEAT: Duration = Duration::from_secs(2);
const KEEP_JOBS: Duration = Duration::from_hours(24);
/// Hosted accounts refuse a stream that has no limit.
const MAX_QUEUE_BYTES: i64 = 256 << 20;

/// A connection to the NATS server. It reconnects by itself.
#[derive(Clone)]
pub struct Broker {
    client: Client,
    jetstream: jetstream::Context,
}

impl Broker {
    async fn new(client: Client) -> Result<Self> {
        let broker = Self { jetstream: jetstream::new(client.clone()), client };
        broker.consumer().await.map(|_| broker)
    }

    /// Made afresh if the broker has lost it.
    async fn stream(&self) -> Result<Stream> {
        let config = stream::Config {
            name: STREAM.to_owned(),
            subjects: vec![wire::jobs_subject("*")],
            retention: RetentionPolicy::WorkQueue,
            max_age: KEEP_JOBS,
            max_bytes: MAX_QUEUE_BYTES,
            ..stream::Config::default()
        };
        self.jetstream.get_or_create_stream(config).await.map_err(no_queue)
    }

    async fn consumer(&self) -> Result<PullConsumer> {
        let config = pull::Config {
            durable_name: Some(CONSUMER.to_owned()),
            ack_wait: DEADLINE,
            ..pull::Config::default()
        };
        self.stream().await?.get_or_create_consumer(CONSUMER, config).await.map_err(no_queue)
    }
}

fn no_queue(cause: impl std::fmt::Display) -> Error {
    Error::Upstream(format!(
        "cannot open the work queue: {cause}. It needs JetStream (nats-server -js), with room for a \
         stream of 256 MB"
    ))
}
