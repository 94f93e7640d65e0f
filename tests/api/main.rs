//! The server as its users meet it: the real binary, over HTTP and WebSocket.

mod access;
mod audit;
mod bundles;
mod commands;
mod downloads;
mod folders;
mod guards;
mod keys;
mod lifecycle;
mod listing;
mod model;
mod multipart;
mod people;
mod permissions;
mod quotas;
mod services;
mod shares;
mod storing;
mod subscriptions;
mod support;
mod thumbnails;
mod trash;
mod tus;
mod uploads;
mod versions;
