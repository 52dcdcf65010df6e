//! A thread's large working memory: the tile of counts, and scratch space for the passes.

use crate::{Error, Lanes};
use bytemuck::{Pod, cast_slice_mut};
use memmap2::MmapMut;

/// One unit's counts in 64 resamples: a cache line. All the units' lines make a tile.
pub type Line = Lanes<u8>;

/// 64 resamples of one group.
#[derive(Clone, Copy)]
pub enum Tile<'a> {
    Counts(&'a [Line]),
    /// For rows that have copies.
    Wide(&'a [Lanes]),
    /// For a shuffle: the row that gives each row its outcome, one resample after another.
    Donors(&'a [u32]),
}

const LINE: usize = size_of::<Line>();
const HUGE_PAGE: usize = 2 << 20;

/// Aligned memory that is kept from tile to tile. Large buffers ask for huge pages, since passes
/// visit them in random order.
#[derive(Default)]
pub struct Buffer {
    small: Vec<u8>,
    large: Option<MmapMut>,
}

impl Buffer {
    /// `len` items, holding whatever was last written there.
    pub fn take<T: Pod>(&mut self, len: usize) -> Result<&mut [T], Error> {
        let bytes = len * size_of::<T>();
        let (memory, alignment): (&mut [u8], _) = if bytes < HUGE_PAGE / 8 {
            self.small.resize(self.small.len().max(bytes + LINE), 0);
            (&mut self.small, LINE)
        } else {
            let padded = bytes.next_multiple_of(HUGE_PAGE) + HUGE_PAGE;
            let map = match self.large.take().filter(|map| map.len() >= padded) {
                Some(map) => map,
                None => huge_pages(padded)?,
            };
            (self.large.insert(map), HUGE_PAGE)
        };
        let start = memory.as_ptr().align_offset(alignment);
        Ok(cast_slice_mut(&mut memory[start..start + bytes]))
    }
}

fn huge_pages(bytes: usize) -> Result<MmapMut, Error> {
    let map = MmapMut::map_anon(bytes).map_err(|_| Error::OutOfMemory { bytes })?;
    // Only a hint: a kernel without huge pages refuses it.
    #[cfg(target_os = "linux")]
    map.advise(memmap2::Advice::HugePage).ok();
    Ok(map)
}
