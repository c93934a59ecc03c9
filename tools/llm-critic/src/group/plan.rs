//! Splits items into lists that fit a model, so that every pair not yet compared meets on some list.
//!
//! Cutting the items into consecutive pieces would lose every pair that a cut separates. The plan does not depend on
//! the replies, so a run that is cut short is taken up by the next.

/// Even with room for more, a model's attention thins out over a longer list.
const MAX_LIST: usize = 150;

/// An iterator over lists, each the places of its items in ascending order.
pub struct Plan {
    sizes: Vec<usize>,
    room: usize,
    /// For each item, whether it has yet to meet each other one.
    unmet: Vec<Vec<bool>>,
}

impl Plan {
    /// A plan for items of these sizes, none of which have met.
    pub fn new(sizes: Vec<usize>, room: usize) -> Self {
        let unmet = (0..sizes.len()).map(|a| (0..sizes.len()).map(|b| a != b).collect()).collect();
        Self { sizes, room, unmet }
    }

    /// Notes that these items need not meet one another.
    pub fn settle(&mut self, items: &[usize]) {
        for &a in items {
            items.iter().for_each(|&b| self.unmet[a][b] = false);
        }
    }
}

impl Iterator for Plan {
    type Item = Vec<usize>;

    /// Takes the item that would meet most of those on the list, again and again, until the list is full.
    fn next(&mut self) -> Option<Vec<usize>> {
        let need: Vec<usize> = self.unmet.iter().map(|row| row.iter().filter(|unmet| **unmet).count()).collect();
        let mut waiting: Vec<usize> = (0..need.len()).filter(|&item| need[item] > 0).collect();
        let (mut list, mut gain, mut room) = (Vec::new(), vec![0; need.len()], self.room);
        while list.len() < MAX_LIST {
            // The first two are taken whatever their size, or the plan would never end.
            let fits = |item: &usize| list.len() < 2 || self.sizes[*item] <= room;
            let best = waiting.iter().copied().filter(fits).max_by_key(|&item| (gain[item], need[item]));
            let Some(best) = best.filter(|&item| list.is_empty() || gain[item] > 0) else { break };
            waiting.retain(|&item| item != best);
            waiting.iter().for_each(|&item| gain[item] += usize::from(self.unmet[best][item]));
            room = room.saturating_sub(self.sizes[best]);
            list.push(best);
        }
        self.settle(&list);
        list.sort_unstable();
        (!list.is_empty()).then_some(list)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_meets_on_a_list_that_fits() {
        let lists: Vec<_> = Plan::new(vec![10; 60], 200).collect();
        assert!(lists.len() <= 16 && lists.iter().all(|list| list.len() <= 20), "{}", lists.len());
        assert!((0..60).all(|a| (0..a).all(|b| lists.iter().any(|list| list.contains(&a) && list.contains(&b)))));
    }

    #[test]
    fn a_few_new_items_pass_each_old_one_once() {
        let mut plan = Plan::new(vec![10; 63], 230);
        plan.settle(&(0..60).collect::<Vec<_>>());
        assert_eq!(plan.count(), 3);
    }
}
