//! HLSL to DXBC, beside fxc.

use crate::engines::{self, Figure, Job};
use shader_tests::fxc::Fxc;
use shaderc_cli::{Compiler, Target};
use std::time::{Duration, Instant};

/// fxc takes about a minute for each.
const ROUNDS: usize = 2;

/// Each side's best time for each engine job that both compile. In a round each side takes all jobs
/// in a row, as a build does. Both read the included files, and fxc's time is that of its
/// `D3DCompile` call alone.
///
/// In the figure itself we check the source for each job, as fxc must. The note adds what a compiler
/// gives that checks it once for the entry points that follow each other in the table.
pub(crate) fn beside_fxc() -> Figure {
    let mut jobs = engines::jobs(4..=5, Target::Dxbc)?;
    engines::variable("FXC")?;
    let (mut fxc, mut alone, mut sharing) =
        (Fxc::start(), Compiler::default(), Compiler::sharing_checks());
    jobs.retain(|job| job.compiles(&mut alone));
    let mut sides: [&mut dyn FnMut(&Job) -> Duration; 3] = [
        &mut |job| our_time(&mut alone, job),
        &mut |job| our_time(&mut sharing, job),
        &mut |job| fxc.time(&job.fxc_arguments()).unwrap(),
    ];
    let mut best = [(); 3].map(|()| vec![Duration::MAX; jobs.len()]);
    for _ in 0..ROUNDS {
        for (time_of, best) in sides.iter_mut().zip(&mut best) {
            jobs.iter().zip(best).for_each(|(job, best)| *best = time_of(job).min(*best));
        }
    }
    let [ours, shared, peer] = best.map(|times| {
        let logarithms = times.iter().map(|time| time.as_secs_f64().ln());
        Duration::from_secs_f64((logarithms.sum::<f64>() / times.len() as f64).exp())
    });
    let [speedup, when_shared] = [ours, shared].map(|time| peer.div_duration_f64(time));
    Ok(format!(
        "speedup={speedup:.2} (geometric means of {} inputs: {ours:.2?}, peer {peer:.2?}; \
         {when_shared:.2} when checks are shared)",
        jobs.len()
    ))
}

fn our_time(compiler: &mut Compiler, job: &Job) -> Duration {
    let start = Instant::now();
    assert!(job.compiles(compiler));
    start.elapsed()
}
