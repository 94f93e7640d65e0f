use std::{fmt, str::FromStr};

use bytes::Buf;
use crc_fast::CrcAlgorithm::{Crc32Iscsi, Crc32IsoHdlc};
use sha2::{Digest as _, digest::common::hazmat::SerializableState};

use super::{ErrorCode, UserError};

/// Contents are checksummed, and so read, in blocks of this many bytes.
pub const BLOCK_SIZE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sha256(pub [u8; 32]);

impl Sha256 {
    /// The hash of the parts joined. All but the last must have a fixed length.
    pub fn of(parts: &[&[u8]]) -> Self {
        let hasher = parts.iter().fold(sha2::Sha256::new(), |all, part| all.chain_update(part));
        Self(hasher.finalize().into())
    }
}

impl fmt::Display for Sha256 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = [0; 64];
        hex::encode_to_slice(self.0, &mut text).map_err(|_| fmt::Error)?;
        f.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Sha256 {
    type Err = UserError;

    fn from_str(text: &str) -> Result<Self, UserError> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.trim(), &mut bytes).map_err(|_| {
            ErrorCode::InvalidInput.because("sha256 must be 64 hexadecimal digits.")
        })?;
        Ok(Self(bytes))
    }
}

/// The CRC32C of each block, four big-endian bytes apiece.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockSums(pub Vec<u8>);

impl BlockSums {
    pub fn confirms(&self, index: u64, block: &[u8]) -> bool {
        let recorded = self.0.as_chunks::<4>().0.get(index as usize);
        recorded == Some(&crc_fast::crc32_iscsi(block).to_be_bytes())
    }
}

/// All that is recorded about a content as it arrives.
#[derive(Clone, Debug)]
pub struct Digest {
    pub size: u64,
    pub sha256: Sha256,
    /// ZIP's checksum. Knowing it beforehand lets an archive state it ahead of the bytes.
    pub crc32: u32,
    pub block_sums: BlockSums,
}

pub struct Digester {
    size: u64,
    sha256: sha2::Sha256,
    crc32: crc_fast::Digest,
    block: crc_fast::Digest,
    block_sums: BlockSums,
}

impl Default for Digester {
    fn default() -> Self {
        Self {
            size: 0,
            sha256: sha2::Sha256::new(),
            crc32: crc_fast::Digest::new(Crc32IsoHdlc),
            block: crc_fast::Digest::new(Crc32Iscsi),
            block_sums: BlockSums::default(),
        }
    }
}

impl Digester {
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn update(&mut self, mut bytes: &[u8]) {
        self.sha256.update(bytes);
        self.crc32.update(bytes);
        while !bytes.is_empty() {
            let room = (BLOCK_SIZE - self.size % BLOCK_SIZE) as usize;
            let (head, rest) = bytes.split_at(room.min(bytes.len()));
            self.block.update(head);
            self.size += head.len() as u64;
            if head.len() == room {
                self.end_block();
            }
            bytes = rest;
        }
    }

    fn end_block(&mut self) {
        self.block_sums.0.extend((self.block.finalize_reset() as u32).to_be_bytes());
    }

    /// Its whole state, from which hashing can go on in another process. This is stored.
    pub fn save(&self) -> Vec<u8> {
        let numbers = [self.size, self.crc32.get_state(), self.block.get_state()];
        let numbers = numbers.map(u64::to_be_bytes);
        [numbers.as_flattened(), &self.sha256.serialize(), &self.block_sums.0].concat()
    }

    pub fn restore(mut saved: &[u8]) -> Option<Self> {
        let mut number = || saved.try_get_u64().ok();
        let size = number()?;
        let crc32 = crc_fast::Digest::new_with_init_state(Crc32IsoHdlc, number()?);
        let block = crc_fast::Digest::new_with_init_state(Crc32Iscsi, number()?);
        let sums_start = saved.len().checked_sub((size / BLOCK_SIZE * 4) as usize)?;
        let (sha256, sums) = saved.split_at(sums_start);
        let sha256 = sha2::Sha256::deserialize(sha256.try_into().ok()?).ok()?;
        Some(Self { size, sha256, crc32, block, block_sums: BlockSums(sums.to_vec()) })
    }

    pub fn finish(mut self) -> Digest {
        if !self.size.is_multiple_of(BLOCK_SIZE) {
            self.end_block();
        }
        Digest {
            size: self.size,
            sha256: Sha256(self.sha256.finalize().into()),
            crc32: self.crc32.finalize() as u32,
            block_sums: self.block_sums,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checksums_are_the_standard_ones() {
        let mut digester = Digester::default();
        digester.update(b"123456789");
        let digest = digester.finish();
        assert_eq!(digest.crc32, 0xCBF4_3926);
        assert_eq!(digest.block_sums.0, 0xE306_9283_u32.to_be_bytes());
    }

    /// The state of the hash is the library's own, so an update of that could change it.
    #[test]
    fn a_saved_state_stays_as_it_is() {
        let mut digester = Digester::default();
        digester.update(&[7; 100]);
        assert_eq!(
            Sha256::of(&[&digester.save()]).to_string(),
            "85ca338d55fa03b3eb19265404271e7d7fceb6e227401d107e5a06f8575face2"
        );
    }

    #[test]
    fn checksums_do_not_depend_on_how_bytes_arrive() {
        let block = BLOCK_SIZE as usize;
        for size in [0, block - 1, block, block + 1, 2 * block] {
            let bytes: Vec<u8> = (0..size).map(|at| (at % 251) as u8).collect();
            for chunk in [4099, block, 3 * block] {
                let mut digester = Digester::default();
                for chunk in bytes.chunks(chunk) {
                    digester.update(chunk);
                    digester = Digester::restore(&digester.save()).unwrap();
                }
                let Digest { sha256, crc32, block_sums: sums, .. } = digester.finish();
                assert_eq!(sha256, Sha256::of(&[&bytes]));
                assert_eq!(crc32, crc_fast::crc32_iso_hdlc(&bytes));
                assert_eq!(sums.0.len(), size.div_ceil(block) * 4);
                assert!((0..).zip(bytes.chunks(block)).all(|(at, bytes)| sums.confirms(at, bytes)));
            }
        }
    }
}
