//! Ordered parallel maps on a pool that survives `fork`.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The helpers of this process. A forked child inherits no threads, so it builds its own pool.
/// `None` leaves the work to the caller: the lock may have been held at the time of a fork.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut slot = POOL.try_lock().ok()?;
    let process = std::process::id();
    if slot.is_none_or(|(owner, _)| owner != process) {
        let helpers = std::thread::available_parallelism().map_or(1, |n| (n.get() - 1).max(1));
        let pool = ThreadPoolBuilder::new().num_threads(helpers).build().ok()?;
        *slot = Some((process, Box::leak(Box::new(pool))));
    }
    slot.map(|(_, pool)| pool)
}

/// `work(0), work(1), ..` up to `count`, in that order, on up to `threads` threads.
///
/// ```
/// assert_eq!(convexgroups::parallel::map(2, 4, |i| i * i), [0, 1, 4, 9]);
/// ```
pub fn map<T: Send>(threads: usize, count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    map_with(threads, count, || (), |(), index| work(index))
}

/// As [`map`], with one `scratch()` a thread that must not influence the results.
pub fn map_with<S, T: Send>(
    threads: usize,
    count: usize,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, usize) -> T + Sync,
) -> Vec<T> {
    let workers = threads.min(count);
    let Some(pool) = (workers > 1).then(pool).flatten() else {
        let mut scratch = scratch();
        return (0..count).map(|index| work(&mut scratch, index)).collect();
    };
    // Small jobs go out in runs, so that threads do not fight over the counter.
    let run = (count / (workers * 16)).max(1);
    let (next, finished) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let drain = || {
        let mut scratch = scratch();
        while let Some(first) = Some(next.fetch_add(run, Ordering::Relaxed)).filter(|&i| i < count)
        {
            let results: Vec<T> =
                (first..count.min(first + run)).map(|index| work(&mut scratch, index)).collect();
            finished.lock().expect("no holder panics").push((first, results));
        }
    };
    pool.in_place_scope(|scope| {
        for _ in 0..(workers - 1).min(pool.current_num_threads()) {
            scope.spawn(|_| drain());
        }
        drain();
    });
    let mut finished = finished.into_inner().expect("no holder panics");
    finished.sort_unstable_by_key(|(first, _)| *first);
    finished.into_iter().flat_map(|(_, results)| results).collect()
}
