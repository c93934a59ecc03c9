//! Gives each group an id that it will have tomorrow too, and each variant the fields that its events get.

use chrono::NaiveDate;
use foldhash::{HashMap, HashSet};
use serde_json::Value;
use shared::id;

use crate::catalog::{Form, Id, Variants};
use crate::grouping::{self, Groups};
use crate::rulings::Rulings;

/// How many patterns one may be "possibly the same" as. Nobody settles more.
const MAX_SIMILAR: usize = 3;

/// By place: JSON fields, each after a comma, to put at the end of the variant's events.
pub fn fields(variants: &Variants, mut groups: Groups, rulings: &Rulings<'_>) -> Vec<Vec<u8>> {
    let patterns = patterns(variants, &groups, rulings);
    let similar = similar(&groups, &patterns);
    let mut has_problem = vec![false; patterns.len()];
    for (place, variant) in variants.all.iter().enumerate() {
        has_problem[groups.partition.root(place)] |= !matches!(variant.form, Form::Remedy(_));
    }
    let fields = variants.all.iter().enumerate().map(|(place, variant)| {
        let root = groups.partition.root(place);
        let mut fields = Vec::with_capacity(80 + groups.templates[place].as_ref().map_or(0, String::len));
        let mut add = |name: &str, value: Value| {
            fields.extend([",\"", name, "\":"].iter().flat_map(|piece| piece.bytes()));
            serde_json::to_writer(&mut fields, &value).expect("a Vec takes any write");
        };
        if let Some(pattern) = patterns[root].filter(|_| has_problem[root]) {
            add("pattern", pattern.to_string().into());
            if variant.id != pattern && !matches!(variant.form, Form::Remedy(_)) {
                add("shape", variant.id.to_string().into());
            }
            groups.templates[place].take().into_iter().for_each(|template| add("template", template.into()));
            similar.get(&root).into_iter().for_each(|ids| add("similar", ids.iter().map(Id::to_string).collect()));
        }
        fields
    });
    fields.collect()
}

/// By root: the id that the ledger knows, else that of a template, a key or the earliest wording, in this order.
fn patterns(variants: &Variants, groups: &Groups, rulings: &Rulings<'_>) -> Vec<Option<Id>> {
    let known = rulings.ids().filter_map(|id| Some((variants.place(id.placeholder())?, id)));
    let own = variants.all.iter().enumerate().map(|(place, variant)| {
        let family = grouping::family(variants, place, groups.templates[place].as_deref());
        let rank = match variant.form {
            Form::Placeholder => 0,
            Form::Shape(..) => 1,
            Form::Wording(_) if family.is_some() => 2,
            Form::Wording(_) | Form::Conduct => 3,
            Form::Remedy(_) => 4,
        };
        (rank, variant.first.unwrap_or(NaiveDate::MAX), family.unwrap_or(Id::of(variant.id.bits())), place)
    });
    let mut own: Vec<_> = own.collect();
    own.sort_unstable();
    let mut patterns = vec![None; variants.all.len()];
    let mut taken = HashSet::default();
    for (place, mut id) in known.chain(own.into_iter().map(|(.., id, place)| (place, id))) {
        let pattern = &mut patterns[groups.partition.root(place)];
        if pattern.is_none() {
            // A ruling can split a template or a key in two, and only one half can keep its id.
            while !taken.insert(id) {
                id = Id::of(id::hash([id.to_string(), variants.all[place].id.to_string()]));
            }
            *pattern = Some(id);
        }
    }
    patterns
}

/// By root: the likeliest of the other patterns that might be the same mistake.
fn similar(groups: &Groups, patterns: &[Option<Id>]) -> HashMap<usize, Vec<Id>> {
    let partition = &groups.partition;
    let mut doubts: Vec<_> = groups.doubts.iter().collect();
    doubts.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut similar = HashMap::<usize, Vec<Id>>::default();
    for doubt in doubts {
        let (a, b) = (partition.root(doubt.a), partition.root(doubt.b));
        if a == b || partition.are_ruled_apart(a, b) || partition.differ_in_cause(a, b) {
            continue;
        }
        for (root, other) in [(a, b), (b, a)] {
            let ids = similar.entry(root).or_default();
            ids.extend(patterns[other].filter(|id| ids.len() < MAX_SIMILAR && !ids.contains(id)));
        }
    }
    similar
}
