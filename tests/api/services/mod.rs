//! What only the production back ends do. These stop and start servers, so they run one at a time.

mod cache;
mod compose;
mod faults;
mod mysql;
mod nacos;
mod nodes;
mod outages;
mod rabbitmq;
mod s3;
mod search;
mod set_up;
mod syncing;
mod tap;
