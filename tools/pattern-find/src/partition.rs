//! Groups of variants that only ever grow, and that remember what must stay out of them.

use foldhash::HashMap;

use crate::catalog::{Form, Id, Variant};

/// What a group is already committed to. A join that would contradict it needs a ruling.
#[derive(Clone, Default)]
struct Traits {
    /// Whether it holds machine text.
    machine: bool,
    key: Option<Id>,
    /// The causes on which all its members that name any agree.
    causes: Vec<u64>,
}

pub struct Partition {
    parents: Vec<usize>,
    sizes: Vec<u32>,
    /// By a group's root.
    traits: Vec<Traits>,
    /// By a group's root: members of the groups that it was ruled apart from.
    apart: HashMap<usize, Vec<usize>>,
}

impl Partition {
    /// Each variant by itself.
    pub fn new(variants: &[Variant]) -> Self {
        let traits = variants.iter().map(|variant| match &variant.form {
            Form::Shape(..) => Traits { machine: true, ..Traits::default() },
            Form::Wording(wording) => {
                Traits { machine: false, key: wording.key, causes: wording.terms.causes().collect() }
            }
            _ => Traits::default(),
        });
        let count = variants.len();
        Self {
            parents: (0..count).collect(),
            sizes: vec![1; count],
            traits: traits.collect(),
            apart: HashMap::default(),
        }
    }

    /// The member that stands for this one's group. Small groups go under large ones, so the way there is short.
    pub fn root(&self, mut place: usize) -> usize {
        while self.parents[place] != place {
            place = self.parents[place];
        }
        place
    }

    /// Keeps two groups apart from now on, unless they are one already.
    pub fn separate(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.apart.entry(a).or_default().push(b);
            self.apart.entry(b).or_default().push(a);
        }
    }

    pub fn are_ruled_apart(&self, a: usize, b: usize) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        let (Some(from_a), Some(from_b)) = (self.apart.get(&a), self.apart.get(&b)) else { return false };
        let (others, root) = if from_a.len() < from_b.len() { (from_a, b) } else { (from_b, a) };
        others.iter().any(|other| self.root(*other) == root)
    }

    /// Says which causes a group's machine text names.
    pub fn blame(&mut self, place: usize, causes: impl Iterator<Item = u64>) {
        let root = self.root(place);
        let known = &mut self.traits[root].causes;
        known.extend(causes);
        known.sort_unstable();
        known.dedup();
    }

    /// Whether both groups name causes, and none in common.
    pub fn differ_in_cause(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.traits[self.root(a)].causes, &self.traits[self.root(b)].causes);
        !a.is_empty() && !b.is_empty() && !a.iter().any(|cause| b.contains(cause))
    }

    /// Whether shared words may join two groups: prose never bridges two machine patterns, causes or keys.
    pub fn are_compatible(&self, a: usize, b: usize) -> bool {
        let (of_a, of_b) = (&self.traits[self.root(a)], &self.traits[self.root(b)]);
        let keys_differ = of_a.key.zip(of_b.key).is_some_and(|(a, b)| a != b);
        !(keys_differ || (of_a.machine && of_b.machine) || self.differ_in_cause(a, b))
    }

    /// Joins two groups unless they were ruled apart, and says whether they are one now.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        if a == b || self.are_ruled_apart(a, b) {
            return a == b;
        }
        let (root, child) = if self.sizes[a] >= self.sizes[b] { (a, b) } else { (b, a) };
        self.parents[child] = root;
        self.sizes[root] += self.sizes[child];
        if let Some(others) = self.apart.remove(&child) {
            self.apart.entry(root).or_default().extend(others);
        }
        let added = std::mem::take(&mut self.traits[child]);
        let traits = &mut self.traits[root];
        traits.machine |= added.machine;
        traits.key = traits.key.or(added.key);
        if traits.causes.iter().any(|cause| added.causes.contains(cause)) {
            traits.causes.retain(|cause| added.causes.contains(cause));
        } else {
            // Either one had none, or a ruling or a key says that both causes are this mistake.
            traits.causes.extend(added.causes);
        }
        true
    }

    /// Joins all of these, or as many as rulings allow.
    pub fn join_all(&mut self, places: impl IntoIterator<Item = usize>) {
        let mut heads: Vec<usize> = Vec::new();
        for place in places {
            if !heads.iter().any(|head| self.join(*head, place)) {
                heads.push(place);
            }
        }
    }
}
