//! Shares a node budget fairly among the starts of a search.

use super::Stats;
use crate::parallel;

/// Runs `search(scratch, start, max_nodes)` for every start, each with an equal share of `budget`.
/// Those that run out start again with equal shares of what is left, while that is much more.
/// The nodes reported include the abandoned tries.
pub fn share<S, T: Send>(
    starts: usize,
    budget: u64,
    threads: usize,
    scratch: impl Fn() -> S + Sync,
    search: impl Fn(&mut S, usize, u64) -> (T, Stats) + Sync,
) -> (Vec<T>, Stats) {
    let mut each = (budget / starts.max(1) as u64).max(1);
    let mut results =
        parallel::map_with(threads, starts, &scratch, |s, start| search(s, start, each));
    let mut abandoned = 0;
    loop {
        let mut total = Stats { nodes: abandoned, ..Stats::default() };
        results.iter().for_each(|(_, stats)| total += *stats);
        let pending: Vec<usize> = (0..starts).filter(|&start| results[start].1.cut_short).collect();
        let next = budget.saturating_sub(total.nodes).checked_div(pending.len() as u64);
        let Some(next) = next.filter(|&next| next >= 2 * each) else {
            return (results.into_iter().map(|(found, _)| found).collect(), total);
        };
        each = next;
        let again = parallel::map_with(threads, pending.len(), &scratch, |s, i| {
            search(s, pending[i], each)
        });
        for (start, result) in pending.into_iter().zip(again) {
            abandoned += std::mem::replace(&mut results[start], result).1.nodes;
        }
    }
}
