//! The ChaCha8 streams of a batch's runs.
//!
//! `rand_chacha` computes four blocks of one stream at a time, which is a large share of a small simulation. So sixteen
//! blocks side by side are computed here, one in each lane, and a test holds them to the library's words.

use fearless_simd::{prelude::*, u32x16};

/// Where the runs of a batch are in their streams.
#[derive(Clone)]
pub(crate) struct Keys {
    /// Each word of the cipher's input, for the successive blocks of each run in turn.
    state: [[u32; 16]; 16],
    /// The blocks of a run so far, and in each draw.
    blocks: u64,
    step: u64,
}

impl Keys {
    /// For one run or eight.
    pub(crate) fn new(keys: impl ExactSizeIterator<Item = [u8; 32]>) -> Self {
        let (step, mut state) = (16 / keys.len(), [[0; 16]; 16]);
        for (run, key) in keys.enumerate() {
            let words = b"expand 32-byte k".as_chunks().0.iter().chain(key.as_chunks().0);
            for (lanes, &word) in state.iter_mut().zip(words) {
                lanes[step * run..][..step].fill(u32::from_le_bytes(word));
            }
        }
        state[12] = std::array::from_fn(|lane| (lane % step) as u32);
        Self { state, blocks: 0, step: step as u64 }
    }

    /// The next sixteen blocks, word by word.
    #[inline(always)]
    pub(crate) fn side_by_side<S: Simd>(&mut self, simd: S) -> [u32x16<S>; 16] {
        let mut input = [u32x16::splat(simd, 0); 16];
        for (vector, words) in input.iter_mut().zip(&self.state) {
            *vector = u32x16::load_array_ref(simd, words);
        }
        (input[12], input[13]) = (input[12] + self.blocks as u32, input[13] + (self.blocks >> 32) as u32);
        self.blocks += self.step;

        let mut x = input;
        macro_rules! quarter_rounds {
            ($([$a:literal, $b:literal, $c:literal, $d:literal])*) => {
                quarter_rounds!(@ 16: $($a $b $d)*);
                quarter_rounds!(@ 12: $($c $d $b)*);
                quarter_rounds!(@ 8: $($a $b $d)*);
                quarter_rounds!(@ 7: $($c $d $b)*);
            };
            (@ $turn:literal: $($sum:literal $added:literal $mixed:literal)*) => {$(
                x[$sum] += x[$added];
                x[$mixed] ^= x[$sum];
                x[$mixed] = (x[$mixed] << $turn) | (x[$mixed] >> (32 - $turn));
            )*};
        }
        for _double_round in 0..4 {
            quarter_rounds!([0, 4, 8, 12] [1, 5, 9, 13] [2, 6, 10, 14] [3, 7, 11, 15]);
            quarter_rounds!([0, 5, 10, 15] [1, 6, 11, 12] [2, 7, 8, 13] [3, 4, 9, 14]);
        }
        for (x, input) in x.iter_mut().zip(input) {
            *x += input;
        }
        x
    }
}
