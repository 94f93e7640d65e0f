//! The server as its users meet it: the real binary, over HTTP and WebSocket.

mod access;
mod bundles;
mod commands;
mod downloads;
mod guards;
mod lifecycle;
mod listing;
mod multipart;
mod services;
mod storing;
mod subscriptions;
mod support;
mod thumbnails;
mod trash;
mod uploads;
