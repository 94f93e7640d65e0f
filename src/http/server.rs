//! Accepting connections. axum's own loop sets no time limit on a client that sends nothing.

use std::{pin::pin, sync::Arc, time::Duration};

use hyper::{
    server::conn::http1,
    service::{Service as _, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::TcpListener;

use super::{Service, credentials::Peer};

/// Serves until `service.stopping`, and then until the requests in progress have been answered.
pub async fn serve(listener: TcpListener, service: Arc<Service>) {
    let routes =
        TowerToHyperService::new(super::router(service.clone(), &service.drive.settings().cors));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new());

    while let Some(accepted) = service.stopping.run_until_cancelled(listener.accept()).await {
        let (stream, peer) = match accepted {
            Ok((stream, address)) => (stream, Peer(address.ip())),
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        http.header_read_timeout(service.drive.limits().idle_time);
        let routes = routes.clone();
        let answer = service_fn(move |mut request: hyper::Request<_>| {
            request.extensions_mut().insert(peer);
            routes.call(request)
        });
        let connection = http.serve_connection(TokioIo::new(stream), answer).with_upgrades();
        let stopping = service.stopping.child_token();
        service.tasks.spawn(async move {
            let mut connection = pin!(connection);
            if stopping.run_until_cancelled(&mut connection).await.is_none() {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        });
    }
    drop(listener);
    service.tasks.close();
    service.tasks.wait().await;
}
