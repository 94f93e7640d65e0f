use futures::{SinkExt, StreamExt};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{ClientRequestBuilder, Message},
};

use super::*;

pub struct Socket(pub WebSocketStream<TcpStream>);

impl Client {
    /// A socket that has not said anything yet.
    pub async fn open_socket(&self, protocol: &str) -> Socket {
        self.open_socket_from(&self.base, protocol).await
    }

    pub async fn open_socket_from(&self, origin: &str, protocol: &str) -> Socket {
        let url = format!("{}/graphql", self.base.replace("http", "ws"));
        let request = ClientRequestBuilder::new(url.parse().unwrap()).with_sub_protocol(protocol);
        let cookie = self.cookie.clone().unwrap_or_default();
        let request = request.with_header("Origin", origin).with_header("Cookie", cookie);
        Socket(tokio_tungstenite::client_async(request, self.connect().await).await.unwrap().0)
    }

    pub async fn socket(&self) -> Socket {
        let mut socket = self.open_socket("graphql-transport-ws").await;
        socket.greet(&self.key).await;
        assert_eq!(socket.message().await["type"], "connection_ack");
        socket
    }

    pub async fn subscribe(&self, query: &str, variables: Value) -> Socket {
        let mut socket = self.socket().await;
        socket.start("1", query, variables).await;
        socket
    }
}

impl Socket {
    pub async fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    pub async fn greet(&mut self, key: &str) {
        let payload =
            (!key.is_empty()).then(|| json!({ "authorization": format!("Bearer {key}") }));
        self.send(json!({ "type": "connection_init", "payload": payload })).await;
    }

    pub async fn start(&mut self, id: &str, query: &str, variables: Value) {
        let payload = json!({ "query": query, "variables": variables });
        self.send(json!({ "type": "subscribe", "id": id, "payload": payload })).await;
    }

    /// The next message; a close comes as `{"closed": CODE, "reason": TEXT}`.
    pub async fn message(&mut self) -> Value {
        loop {
            match timeout(PATIENCE, self.0.next()).await.expect("no message came") {
                Some(Ok(Message::Text(text))) => return text.parse().unwrap(),
                Some(Ok(Message::Close(Some(frame)))) => {
                    return json!({ "closed": u16::from(frame.code), "reason": *frame.reason });
                }
                Some(Ok(Message::Ping(_))) => {}
                other => return json!({ "closed": true, "reason": format!("{other:?}") }),
            }
        }
    }

    /// The next value, or `None` at completion.
    pub async fn next(&mut self) -> Option<Value> {
        let message = self.message().await;
        match message["type"].as_str() {
            Some("next") => Some(only_field(message["payload"].clone())),
            Some("complete") => None,
            _ => panic!("unexpected: {message}"),
        }
    }

    pub async fn take(&mut self, count: usize) -> Value {
        let mut values = Vec::new();
        for _ in 0..count {
            values.push(self.next().await.expect("completed too early"));
        }
        values.into()
    }

    pub async fn until_complete(&mut self) -> Value {
        let mut values = Vec::new();
        while let Some(value) = self.next().await {
            values.push(value);
        }
        values.into()
    }

    pub async fn error_code(&mut self) -> Value {
        self.message().await["payload"]["errors"][0]["extensions"]["code"].clone()
    }
}
