//! `/graphql` over a WebSocket. The library speaks the protocols; the limits are added here.

use std::{
    net::IpAddr,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use async_graphql::{
    Data, Executor, Request, Response, http::ALL_WEBSOCKET_PROTOCOLS, parser::types::OperationType,
};
use async_graphql_axum::{GraphQLProtocol, GraphQLWebSocket};
use axum::{
    extract::{
        FromRequestParts, WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket, close_code},
    },
    http::{HeaderMap, StatusCode, request::Parts},
    response::IntoResponse,
};
use futures::{
    FutureExt, SinkExt, StreamExt,
    channel::mpsc,
    future,
    stream::{self, BoxStream, SplitSink},
};
use tokio::time::{Instant, interval_at, timeout};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tracing::{Instrument, Span};

use super::{Service, graphql::ANONYMOUS_BODY};
use crate::{
    drive::Work,
    graphql::{Operation, Session, public_message, request_error},
    model::{Caller, Error, ErrorCode, Result},
};

const INIT_TIME: Duration = Duration::from_secs(10);
/// Messages that are ready together, up to this many, leave in one write.
const BURST: usize = 16;
/// Close codes of the graphql-transport-ws protocol.
const FORBIDDEN: u16 = 4403;
const INIT_TIMEOUT: u16 = 4408;

pub async fn upgrade(service: Arc<Service>, mut head: Parts) -> axum::response::Response {
    let Ok(protocol) = GraphQLProtocol::from_request_parts(&mut head, &()).await else {
        let why = "Ask for the subprotocol graphql-transport-ws or graphql-ws.\n";
        return (StatusCode::BAD_REQUEST, why).into_response();
    };
    let upgrade = match WebSocketUpgrade::from_request_parts(&mut head, &()).await {
        Ok(upgrade) => upgrade,
        Err(rejection) => return rejection.into_response(),
    };
    let (most, span) = (service.drive.limits().json_body.0 as usize, Span::current());
    let tasks = service.tasks.clone();
    upgrade
        .protocols(ALL_WEBSOCKET_PROTOCOLS)
        .max_message_size(most)
        .max_frame_size(most)
        .read_buffer_size(4096)
        .on_upgrade(move |socket| {
            tasks.track_future(serve(service, socket, protocol, head).instrument(span))
        })
}

struct Connection {
    service: Arc<Service>,
    address: IpAddr,
    /// Set once `connection_init` has been accepted.
    caller: OnceLock<Option<Caller>>,
    operations: AtomicUsize,
    heard: AtomicBool,
    farewell: OnceLock<CloseFrame>,
    closing: CancellationToken,
}

async fn serve(service: Arc<Service>, socket: WebSocket, protocol: GraphQLProtocol, head: Parts) {
    let connection = Arc::new(Connection {
        address: service.address_of(&head),
        closing: service.stopping.child_token(),
        service,
        caller: OnceLock::new(),
        operations: AtomicUsize::new(0),
        heard: AtomicBool::new(true),
        farewell: OnceLock::new(),
    });
    let (mut sink, incoming) = socket.split();
    // A task of its own, or the protocol would try the socket again for each message that it sends.
    let (heard, received) = mpsc::channel(0);
    let _reading = AbortOnDropHandle::new(tokio::spawn(incoming.map(Ok).forward(heard)));
    let incoming = received.take_while(|message| future::ready(connection.admits(message)));
    let (outgoing, to_send) = mpsc::channel(BURST);
    let signing_in = connection.clone();
    let protocol = GraphQLWebSocket::new_with_pair(
        outgoing,
        incoming,
        Operations(connection.clone()),
        protocol,
    )
    .on_connection_init(|payload| async move { signing_in.sign_in(&payload, &head.headers).await })
    .serve();
    // When the protocol ends, what it has yet to say is still sent.
    let talk = async {
        tokio::select! {
            biased;
            never = protocol.then(|()| future::pending()) => never,
            () = connection.send_all(to_send, &mut sink) => {}
        }
    };
    connection.closing.run_until_cancelled(talk).await;

    if connection.service.stopping.is_cancelled() {
        connection.close(close_code::AWAY, "The server is stopping.");
    }
    let farewell = Message::Close(connection.farewell.get().cloned());
    let _ = timeout(Duration::from_secs(1), sink.send(farewell)).await;
}

impl Connection {
    fn close(&self, code: u16, reason: &str) {
        // A close frame has room for no more.
        let reason = reason[..reason.floor_char_boundary(123)].into();
        let _ = self.farewell.set(CloseFrame { code, reason });
        self.closing.cancel();
    }

    fn admits(&self, message: &Result<Message, axum::Error>) -> bool {
        self.heard.store(true, Relaxed);
        let size = match message {
            Ok(Message::Text(text)) => text.len(),
            Ok(Message::Binary(bytes)) => bytes.len(),
            Ok(_) => 0,
            Err(error) => {
                self.close(close_code::POLICY, &error.to_string());
                return false;
            }
        };
        let fits = size as u64 <= ANONYMOUS_BODY || matches!(self.caller.get(), Some(Some(_)));
        if !fits {
            self.close(close_code::SIZE, "A message this long needs a credential.");
        }
        fits
    }

    /// A socket without a credential is let in, for introspection.
    async fn sign_in(
        &self,
        payload: &serde_json::Value,
        headers: &HeaderMap,
    ) -> async_graphql::Result<Data> {
        let mut fields = payload.as_object().into_iter().flatten();
        let caller = match fields.find(|(name, _)| name.eq_ignore_ascii_case("authorization")) {
            Some((_, value)) => self.service.bearer(value.as_str().unwrap_or("")).await.map(Some),
            None => self.service.socket_session_of(headers).await,
        };
        match caller {
            Ok(caller) => {
                let _ = self.caller.set(caller);
                Ok(Data::default())
            }
            Err(error) => {
                let refused = matches!(error, Error::Unauthenticated(_));
                let message = public_message(&error);
                self.close(if refused { FORBIDDEN } else { close_code::AGAIN }, &message);
                Err(message.into())
            }
        }
    }

    /// Sends the protocol's messages, and pings, until it or the client falls silent.
    async fn send_all(
        &self,
        messages: mpsc::Receiver<Message>,
        sink: &mut SplitSink<WebSocket, Message>,
    ) {
        let mut bursts = messages.ready_chunks(BURST);
        let idle_time = self.service.drive.limits().idle_time;
        let mut beat = interval_at(Instant::now() + INIT_TIME.min(idle_time / 2), idle_time / 2);
        beat.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            let burst = tokio::select! {
                burst = bursts.next() => match burst {
                    Some(burst) => burst,
                    None => return,
                },
                _ = beat.tick() => {
                    if self.caller.get().is_none() {
                        return self.close(INIT_TIMEOUT, "No connection_init arrived.");
                    }
                    if !self.heard.swap(false, Relaxed) {
                        return self.close(close_code::AWAY, "No pong (limits.idle_time).");
                    }
                    vec![Message::Ping(Default::default())]
                }
            };
            for message in burst {
                if let Message::Close(Some(it)) = message {
                    return self.close(it.code, &it.reason);
                }
                if !matches!(timeout(idle_time, sink.feed(message)).await, Ok(Ok(()))) {
                    return;
                }
            }
            if !matches!(timeout(idle_time, sink.flush()).await, Ok(Ok(()))) {
                return;
            }
        }
    }

    async fn start(&self, operation: Operation) -> Result<BoxStream<'static, Response>> {
        let Service { drive, api, .. } = &*self.service;
        let caller = match self.caller.get().copied().flatten() {
            Some(caller) => Some(drive.standing(caller.credential).await?.credential.caller),
            None => None,
        };
        let mutating = caller.filter(|_| operation.kind == OperationType::Mutation);
        let transfer = mutating.map(|caller| drive.begin_transfer(caller, None)).transpose()?;
        // Subscriptions mostly wait, and are bounded by the socket.
        let admit = || drive.admit(Work::Request, caller.map(|it| it.organization));
        let admission = (operation.kind != OperationType::Subscription).then(admit).transpose()?;
        let session = Session { transfer, ..Session::new(caller, self.address) };
        Ok(holding(admission, api.stream(operation, session)))
    }
}

#[derive(Clone)]
struct Operations(Arc<Connection>);

/// One of a socket's running operations.
struct Slot(Arc<Connection>);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.operations.fetch_sub(1, Relaxed);
    }
}

fn failed(error: Error) -> BoxStream<'static, Response> {
    stream::iter([Response::from_errors(vec![request_error(error)])]).boxed()
}

impl Executor for Operations {
    async fn execute(&self, request: Request) -> Response {
        self.execute_stream(request, None).next().await.unwrap_or_default()
    }

    fn execute_stream(
        &self,
        request: Request,
        _: Option<Arc<Data>>,
    ) -> BoxStream<'static, Response> {
        let connection = self.0.clone();
        let most = connection.service.drive.limits().subscriptions_per_socket;
        let running = connection.operations.fetch_add(1, Relaxed);
        let slot = Slot(connection.clone());
        if running >= most {
            let why = format!(
                "A socket can run at most {most} operations (limits.subscriptions_per_socket)."
            );
            // Refusals take memory too, until they are sent.
            if running > most + 1000 {
                connection.close(close_code::POLICY, &why);
            }
            return holding(slot, failed(ErrorCode::TooLarge.because(why).into()));
        }
        let operation = match connection.service.api.prepare(request) {
            Ok(operation) => operation,
            Err(refusal) => return holding(slot, stream::iter([*refusal]).boxed()),
        };
        // A task of its own: the library polls no operation while a send is waiting, and one that
        // was left in the middle of a query would keep its database connection.
        let (sender, responses) = mpsc::channel(BURST);
        let run = async move {
            let stream = connection.start(operation).await.unwrap_or_else(failed);
            let _ = stream.map(Ok).forward(sender).await;
        };
        let task = AbortOnDropHandle::new(tokio::spawn(run.in_current_span()));
        holding((slot, task), responses.boxed())
    }
}

/// Keeps `guard` alive for as long as the stream is.
fn holding(
    guard: impl Send + 'static,
    stream: BoxStream<'static, Response>,
) -> BoxStream<'static, Response> {
    stream
        .inspect(move |_| {
            let _kept = &guard;
        })
        .boxed()
}
