//! Runs the nightly task on its schedule.

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, Local, Utc};

use crate::{config, drive::Drive, model::Timestamp};

pub async fn run(drive: Arc<Drive>, settings: config::Nightly) {
    while let Some(due) = next_run(&settings, Utc::now()) {
        // In steps, because a timer does not count the time that a machine sleeps.
        while !due.time_left().is_zero() {
            tokio::time::sleep(due.time_left().min(Duration::from_secs(60))).await;
        }
        if let Err(error) = drive.nightly(due).await {
            tracing::error!(%error, "the nightly task failed");
        }
    }
}

fn next_run(settings: &config::Nightly, now: DateTime<Utc>) -> Option<Timestamp> {
    let cron = &settings.schedule.0;
    let next = match settings.time_zone {
        Some(zone) => cron.find_next_occurrence(&now.with_timezone(&zone), false).ok()?.to_utc(),
        None => cron.find_next_occurrence(&now.with_timezone(&Local), false).ok()?.to_utc(),
    };
    Some(Timestamp::ceil(next))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_schedule_is_read_in_its_zone() {
        let settings =
            config::Nightly { time_zone: Some(chrono_tz::Asia::Shanghai), ..Default::default() };
        let next = next_run(&settings, "2030-05-01T19:00:00.5Z".parse().unwrap()).unwrap();
        assert_eq!(next.utc().to_rfc3339(), "2030-05-02T19:00:00+00:00");
    }
}
