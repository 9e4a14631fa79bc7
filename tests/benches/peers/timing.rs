//! Interleaved timing, so that both sides meet the same machine.

use std::time::{Duration, Instant};

pub(crate) const ROUNDS: usize = 101;

/// Each side's median time for an input, summed over the inputs.
pub(crate) struct Comparison {
    inputs: usize,
    ours: Duration,
    peer: Duration,
    /// The geometric mean of the inputs' own ratios.
    mean_speedup: f64,
}

/// glibc puts off merging small freed blocks until the next large request, which would charge one
/// side for the other's garbage. This request is part of each side's own time.
fn settle_heap() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4096)));
}

/// In each round, both sides take every input in turn, and they alternate in going first.
pub(crate) fn interleave<T>(
    inputs: &[T],
    ours: impl FnMut(&T),
    peer: impl FnMut(&T),
) -> Comparison {
    interleave_for(ROUNDS, 1, inputs, ours, peer)
}

/// As [`interleave`], for this many rounds, with each side taking `batch` inputs in its turn.
pub(crate) fn interleave_for<T>(
    rounds: usize,
    batch: usize,
    inputs: &[T],
    mut ours: impl FnMut(&T),
    mut peer: impl FnMut(&T),
) -> Comparison {
    assert!(!inputs.is_empty(), "there is nothing to time");
    let sides: [&mut dyn FnMut(&T); 2] = [&mut ours, &mut peer];
    let mut times = [(); 2].map(|()| vec![Vec::with_capacity(rounds); inputs.len()]);
    for round in 0..rounds {
        for (first, inputs) in (0..inputs.len()).step_by(batch).zip(inputs.chunks(batch)) {
            for side in [round % 2, 1 - round % 2] {
                for (position, input) in (first..).zip(inputs) {
                    let start = Instant::now();
                    sides[side](input);
                    settle_heap();
                    times[side][position].push(start.elapsed());
                }
            }
        }
    }
    let median = |mut times: Vec<Duration>| *times.select_nth_unstable(rounds / 2).1;
    let [ours, peer] = times.map(|side| side.into_iter().map(median).collect::<Vec<_>>());
    let logarithms = ours.iter().zip(&peer).map(|(&ours, peer)| peer.div_duration_f64(ours).ln());
    let mean_speedup = (logarithms.sum::<f64>() / inputs.len() as f64).exp();
    Comparison {
        inputs: inputs.len(),
        ours: ours.iter().sum(),
        peer: peer.iter().sum(),
        mean_speedup,
    }
}

impl Comparison {
    /// The second side's time over the first's.
    pub(crate) fn ratio(&self) -> f64 {
        self.peer.div_duration_f64(self.ours)
    }

    /// The figure where the second side is not a peer, but work of ours that may cost more.
    pub(crate) fn as_cost(&self) -> String {
        let Self { inputs, ours, peer, .. } = self;
        format!("value={:.2} ({inputs} inputs: {peer:.2?} over {ours:.2?})", self.ratio())
    }

    /// The figure where the one input is a whole build of this many shaders.
    pub(crate) fn of_whole(self, shaders: usize) -> String {
        Comparison { inputs: shaders, ..self }.to_string()
    }

    /// The figure as a geometric mean, in which every input weighs the same.
    pub(crate) fn by_mean(&self) -> String {
        format!("speedup={:.2} (geometric mean of {} inputs)", self.mean_speedup, self.inputs)
    }
}

impl std::fmt::Display for Comparison {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { inputs, ours, peer, .. } = self;
        write!(f, "speedup={:.2} ({inputs} inputs: {ours:.2?}, peer {peer:.2?})", self.ratio())
    }
}
