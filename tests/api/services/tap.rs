//! A proxy that notes the requests, and can hold back the bytes.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
};

use crate::support::*;

#[derive(Default)]
pub struct Flow {
    passed: AtomicUsize,
    limit: Mutex<Option<usize>>,
    bytes: Mutex<Vec<u8>>,
    /// The next connection that sends this passes nothing on from then, but stays open.
    pub silence_at: Mutex<Option<&'static str>>,
}

impl Flow {
    /// Lets about this many more bytes through, or any number.
    pub fn allow(&self, bytes: Option<usize>) {
        *self.limit.lock().unwrap() = bytes.map(|bytes| self.passed() + bytes);
    }

    pub fn passed(&self) -> usize {
        self.passed.load(Relaxed)
    }

    async fn carry(self: Arc<Self>, mut from: OwnedReadHalf, mut to: OwnedWriteHalf) {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(read @ 1..) = from.read(&mut buffer).await {
            let is_here =
                |it: &mut &str| memchr::memmem::find(&buffer[..read], it.as_bytes()).is_some();
            if self.silence_at.lock().unwrap().take_if(is_here).is_some() {
                return std::future::pending().await;
            }
            while self.limit.lock().unwrap().is_some_and(|limit| self.passed() >= limit) {
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            }
            self.passed.fetch_add(read, Relaxed);
            self.bytes.lock().unwrap().extend(&buffer[..read]);
            if to.write_all(&buffer[..read]).await.is_err() {
                break;
            }
        }
    }
}

pub struct Tap {
    pub port: u16,
    pub up: Arc<Flow>,
    pub down: Arc<Flow>,
}

impl Tap {
    pub async fn to(address: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let tap = Self {
            port: listener.local_addr().unwrap().port(),
            up: Arc::default(),
            down: Arc::default(),
        };
        let (up, down) = (tap.up.clone(), tap.down.clone());
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let server =
                    TcpStream::connect(address.trim_start_matches("http://")).await.unwrap();
                let (client, server) = (client.into_split(), server.into_split());
                tokio::spawn(up.clone().carry(client.0, server.1));
                tokio::spawn(down.clone().carry(server.0, client.1));
            }
        });
        tap
    }

    /// A server whose bucket is reached through a new tap.
    pub async fn with_server(settings: &[(&str, &str)]) -> (Self, Server, Client) {
        let tap = Self::to(S3).await;
        let endpoint = format!("http://127.0.0.1:{}", tap.port);
        let (server, client) = start_on("s3", &[settings, &[("s3.endpoint", &endpoint)]].concat());
        (tap, server, client)
    }

    /// The heads of the requests since the last call, in lower case.
    pub fn take_requests(&self) -> Vec<String> {
        let bytes = std::mem::take(&mut *self.up.bytes.lock().unwrap());
        let head = |at: usize| {
            let before = &bytes[at.saturating_sub(600)..at];
            let methods = ["GET /", "PUT /", "POST /", "DELETE /", "HEAD /"];
            let start =
                methods.iter().filter_map(|it| memchr::memmem::rfind(before, it.as_bytes())).max();
            let rest = &bytes[at - before.len() + start.unwrap()..];
            String::from_utf8_lossy(&rest[..memchr::memmem::find(rest, b"\r\n\r\n").unwrap()])
                .to_lowercase()
        };
        memchr::memmem::find_iter(&bytes, b" HTTP/1.1\r\n").map(head).collect()
    }
}
