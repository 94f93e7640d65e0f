//! What this process counts, for Prometheus. No label holds a name or an id.

use std::sync::LazyLock;

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

type Labels<const N: usize> = [(&'static str, String); N];

pub static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::default);

macro_rules! metrics {
    ($($name:ident: $kind:ty $(= $new:expr)?, $help:literal;)*) => {
        pub struct Metrics {
            $(pub $name: $kind,)*
        }

        impl Default for Metrics {
            fn default() -> Self {
                Self { $($name: metrics!(@new $($new)?),)* }
            }
        }

        impl Metrics {
            /// In the OpenMetrics text format.
            pub fn text(&self) -> Result<String, std::fmt::Error> {
                let (mut registry, mut text) = (Registry::with_prefix("satchel"), String::new());
                $(registry.register(stringify!($name), $help, self.$name.clone());)*
                encode(&mut text, &registry).map(|()| text)
            }
        }
    };
    (@new) => { Default::default() };
    (@new $new:expr) => { $new };
}

metrics! {
    requests: Family<Labels<2>, Counter>, "HTTP requests, by route and status";
    request_seconds: Family<Labels<1>, Histogram> =
        Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9))),
        "Time until an answer's head, by route";
    received_bytes: Counter, "Bytes of request bodies";
    downloaded_bytes: Counter, "Bytes of files, ZIPs and exports sent";
    stored_bytes: Counter, "Bytes copied to the object store";
    job_failures: Counter, "Tries to store a content that failed through a fault of its own";
    store_outages: Counter, "Times that the job queue was paused";
    damaged_reads: Counter, "Reads that found no good copy";
    cache_hits: Counter, "Pieces that were found in the cache";
    cache_misses: Counter, "Pieces that had to be fetched or made";
    backlog_jobs: Gauge, "Contents waiting to be stored, on all nodes";
    backlog_bytes: Gauge, "Their size";
    backlog_age_seconds: Gauge, "How long the oldest of them has waited";
    failed_contents: Gauge, "Contents that are FAILED";
    index_lag_events: Gauge, "Events that Elasticsearch is not known to have";
    free_bytes: Gauge, "Free space on the spool's disk";
}
