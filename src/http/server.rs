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
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_io_timeout::TimeoutWriter;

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
        let limits = service.drive.limits();
        if service.tasks.len() >= limits.connections {
            tokio::spawn(timeout(Duration::from_secs(1), turn_away(stream)));
            continue;
        }
        let _ = stream.set_nodelay(true);
        http.header_read_timeout(limits.idle_time);
        // A client that stops reading would otherwise keep its download's place and memory.
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(limits.idle_time));
        let routes = routes.clone();
        let answer = service_fn(move |mut request: hyper::Request<_>| {
            request.extensions_mut().insert(peer);
            routes.call(request)
        });
        let connection =
            http.serve_connection(TokioIo::new(Box::pin(stream)), answer).with_upgrades();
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

async fn turn_away(mut stream: TcpStream) -> io::Result<()> {
    let answer = "HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nConnection: close\r\n\r\n\
        The server has too many connections (limits.connections).\n";
    // After the request has begun, since a client takes an earlier answer for a fault.
    stream.read_u8().await?;
    stream.write_all(answer.as_bytes()).await?;
    stream.shutdown().await?;
    io::copy(&mut stream, &mut io::sink()).await.map(drop)
}
