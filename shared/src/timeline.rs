//! Did it happen again after this fix?

use chrono::NaiveDate;

/// What the days of a mistake say about a fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Since {
    /// It came back on these days, in order.
    Returned(Vec<NaiveDate>),
    /// It has not been seen in this many days.
    Quiet(u32),
}

/// Compares the days on which a mistake happened with the day of its fix.
///
/// Only a later day is a return. Notes give no order within a day, and one incident is written up several times, before
/// and after its repair. [`Since::Quiet`] means "held" only if the caller saw everything; see
/// [`crate::record::Summary::is_complete`].
pub fn since(fixed: NaiveDate, incidents: impl IntoIterator<Item = NaiveDate>, today: NaiveDate) -> Since {
    let mut later: Vec<NaiveDate> = incidents.into_iter().filter(|day| *day > fixed).collect();
    later.sort_unstable();
    later.dedup();
    if later.is_empty() {
        Since::Quiet((today - fixed).num_days().try_into().unwrap_or(0))
    } else {
        Since::Returned(later)
    }
}
