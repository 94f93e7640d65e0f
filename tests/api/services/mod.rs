//! What only the production back ends do. These stop and start servers, so they run one at a time.

mod cache;
mod compose;
mod mysql;
mod nacos;
mod outages;
mod rabbitmq;
mod s3;
mod search;
mod set_up;
mod tap;
