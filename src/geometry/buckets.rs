//! Items sorted by small whole numbers, in linear time.

/// ```
/// use convexgroups::geometry::Buckets;
/// let buckets = Buckets::new(3, [(2, 'a'), (0, 'b'), (2, 'c')].into_iter());
/// assert!(buckets.runs().eq([&['b'][..], &[], &['a', 'c']]));
/// ```
pub struct Buckets<T> {
    /// Where each bucket's run of `items` begins, and one entry more.
    pub firsts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    /// Each item goes to one of `count` buckets, where it keeps its order.
    #[inline]
    pub fn new(count: usize, keyed: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut firsts = vec![0; count + 2];
        keyed.clone().for_each(|(key, _)| firsts[key as usize + 2] += 1);
        let mut total = 0;
        for first in &mut firsts {
            total += *first;
            *first = total;
        }
        let mut items = vec![T::default(); total as usize];
        for (key, item) in keyed {
            let place = &mut firsts[key as usize + 1];
            items[*place as usize] = item;
            *place += 1;
        }
        firsts.pop();
        Self { firsts, items }
    }

    pub fn runs(&self) -> impl Iterator<Item = &[T]> {
        self.firsts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }
}
