//! Chunks, and the container around them.

use crate::checksum::{HASHED_FROM, checksum};
use crate::container::HEADER_SIZE;
use crate::reader::Region;
use crate::{Features, Program, Result};

/// A tagged part of a container that is being written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    tag: [u8; 4],
    bytes: Vec<u8>,
}

impl Chunk {
    /// A chunk with these contents.
    pub fn new(tag: &[u8; 4], bytes: Vec<u8>) -> Self {
        Self { tag: *tag, bytes }
    }

    /// The four-character code, such as `*b"SHEX"`.
    pub fn tag(&self) -> [u8; 4] {
        self.tag
    }

    /// Reads it as a shader's code.
    pub fn program(&self) -> Result<Program<'_>> {
        Program::parse(Region { bytes: &self.bytes, offset: 0 }.as_words())
    }

    /// Appends words, and returns their offset.
    pub(super) fn words(&mut self, words: &[u32]) -> u32 {
        let start = self.bytes.len() as u32;
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        start
    }

    /// Appends a string, and returns its offset.
    pub(super) fn string(&mut self, text: &str) -> u32 {
        let start = self.bytes.len() as u32;
        self.bytes.extend(text.bytes().chain([0]));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0xab);
        start
    }

    /// Fills in words that were added earlier as placeholders.
    pub(super) fn patch(&mut self, start: u32, words: &[u32]) {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        self.bytes[start as usize..].iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
    }
}

impl From<crate::Chunk<'_>> for Chunk {
    fn from(read: crate::Chunk<'_>) -> Self {
        Self::new(&read.tag(), read.data().to_vec())
    }
}

/// The `SFI0` chunk, which a shader that needs no optional feature goes without.
pub fn features(features: Features) -> Option<Chunk> {
    let bits = u64::from(features.bits());
    (bits != 0).then(|| Chunk::new(b"SFI0", bits.to_le_bytes().to_vec()))
}

/// A container of these chunks, with its checksum.
pub fn container(chunks: &[Chunk]) -> Vec<u8> {
    let count = chunks.len() as u32;
    let mut file = Chunk::new(b"DXBC", b"DXBC".to_vec());
    file.bytes
        .reserve(chunks.iter().fold(HEADER_SIZE as usize, |sum, it| sum + 12 + it.bytes.len()));
    file.bytes.resize((HEADER_SIZE + 4 * count) as usize, 0);
    for (chunk, position) in chunks.iter().zip(0..) {
        let start = file.words(&[u32::from_le_bytes(chunk.tag), chunk.bytes.len() as u32]);
        file.bytes.extend(&chunk.bytes);
        file.patch(HEADER_SIZE + 4 * position, &[start]);
    }
    file.patch(HASHED_FROM as u32, &[1, file.bytes.len() as u32, count]);
    let sum = checksum(&file.bytes);
    file.bytes[4..HASHED_FROM].copy_from_slice(&sum);
    file.bytes
}
