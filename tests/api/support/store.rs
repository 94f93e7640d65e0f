//! A server's object store, seen and tampered with from outside.

use std::{fs, path::PathBuf};

use super::*;

const MARK: &str = ".database-id";

#[derive(Clone)]
pub enum Store {
    Directory(PathBuf),
    Bucket(String),
}

impl Store {
    /// Sorted, and without the store's mark.
    pub fn keys(&self) -> Vec<String> {
        let mut keys: Vec<String> = match self {
            Self::Directory(root) => {
                let key =
                    |path: &PathBuf| path.strip_prefix(root).unwrap().to_str().unwrap().into();
                files_below(root).iter().map(key).collect()
            }
            Self::Bucket(name) => blocking(async || {
                let pages = s3().list_objects_v2().bucket(name).into_paginator().send();
                let pages = pages.try_collect().await.unwrap();
                pages
                    .iter()
                    .flat_map(|page| page.contents())
                    .flat_map(|it| it.key.clone())
                    .collect()
            }),
        };
        keys.retain(|key| key != MARK);
        keys.sort();
        keys
    }

    pub fn read(&self, key: &str) -> Vec<u8> {
        match self {
            Self::Directory(root) => fs::read(root.join(key)).unwrap(),
            Self::Bucket(name) => blocking(async || {
                let client = s3();
                let object = client.get_object().bucket(name).key(key).send().await.unwrap();
                object.body.collect().await.unwrap().to_vec()
            }),
        }
    }

    /// `None` deletes the object.
    pub fn write(&self, key: &str, bytes: Option<Vec<u8>>) {
        match (self, bytes) {
            (Self::Directory(root), Some(bytes)) => fs::write(root.join(key), bytes).unwrap(),
            (Self::Directory(root), None) => fs::remove_file(root.join(key)).unwrap(),
            (Self::Bucket(name), Some(bytes)) => blocking(async || {
                s3().put_object().bucket(name).key(key).body(bytes.into()).send().await.unwrap();
            }),
            (Self::Bucket(name), None) => blocking(async || {
                s3().delete_object().bucket(name).key(key).send().await.unwrap();
            }),
        }
    }
}

impl Server {
    pub fn store(&self) -> Store {
        match self.setting("s3.bucket") {
            Some(bucket) => Store::Bucket(bucket.into()),
            None => Store::Directory(self.path("data/objects")),
        }
    }

    pub fn objects(&self) -> Vec<String> {
        self.store().keys()
    }

    pub fn empty_cache(&self) {
        files_below(&self.path("data/downloads"))
            .iter()
            .for_each(|path| fs::remove_file(path).unwrap());
    }

    /// Changes or deletes a file's object, and the copies that the cache has of it.
    pub fn tamper(&self, file: &Value, change: impl FnOnce(Vec<u8>) -> Option<Vec<u8>>) {
        let key = file["storageKey"].text();
        self.store().write(key, change(self.store().read(key)));
        self.empty_cache();
    }

    /// Makes the store look like a disk that is no longer mounted, until the result is dropped.
    pub fn take_store_away(&self) -> Outage {
        let outage = Outage(self.store(), self.store().read(MARK));
        self.store().write(MARK, None);
        outage
    }

    pub async fn assert_no_bytes_left(&self) {
        let cached = || files_below(&self.path("data/downloads"));
        let is_empty = async || {
            self.spool_files().is_empty() && self.objects().is_empty() && cached().is_empty()
        };
        eventually("the spool, the cache and the store are empty", is_empty).await;
    }
}

pub struct Outage(Store, Vec<u8>);

impl Drop for Outage {
    fn drop(&mut self) {
        self.0.write(MARK, Some(self.1.clone()));
    }
}

pub fn with_last_bit_flipped(mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    *bytes.last_mut()? ^= 1;
    Some(bytes)
}
