//! Joins variants into groups, strongest reason first. A join is never undone, so an earlier reason prevails.

use foldhash::HashMap;

use crate::across::{self, Messages};
use crate::catalog::{Form, Id, Variants};
use crate::partition::Partition;
use crate::prose::{Corpus, Doubt};
use crate::rulings::Rulings;
use crate::shape::{self, Shape};

pub struct Groups {
    pub partition: Partition,
    /// By place: the template of machine text.
    pub templates: Vec<Option<String>>,
    pub doubts: Vec<Doubt>,
}

pub fn group(variants: &Variants, rulings: &Rulings<'_>) -> Groups {
    let templates = templates(variants);
    let mut families = HashMap::<Id, Vec<usize>>::default();
    for (place, template) in templates.iter().enumerate() {
        if let Some(family) = family(variants, place, template.as_deref()) {
            families.entry(family).or_default().push(place);
        }
    }
    let mut partition = Partition::new(&variants.all);
    rulings.apply(variants, &families, &mut partition);
    let mut ordered: Vec<_> = families.values().filter(|places| places.len() > 1).collect();
    ordered.sort_unstable();
    ordered.into_iter().for_each(|places| partition.join_all(places.iter().copied()));
    // A key may be the id of a pattern, as the report shows it.
    let named = |pattern: Id| variants.place(pattern).or_else(|| families.get(&pattern).map(|places| places[0]));
    let named = |pattern| named(pattern).filter(|place| !variants.all[*place].is_note);
    for (place, wording) in variants.wordings(false) {
        if let Some(pattern) = wording.names {
            partition.join_all(variants.place(pattern.placeholder()).into_iter().chain(named(pattern)).chain([place]));
        }
    }

    let mut doubts = Vec::new();
    let problems = Corpus::new(variants, false);
    let messages = Messages::new(variants, &mut partition);
    messages.join_incidents(&mut partition);
    problems.join_twins(&mut partition);
    messages.join_prose(&problems, &mut partition, &mut doubts);
    problems.join_alike(&mut partition, &mut doubts);
    let notes = Corpus::new(variants, true);
    notes.join_twins(&mut partition);
    notes.join_alike(&mut partition, &mut doubts);

    let remedies = variants.all.iter().enumerate().filter_map(|(place, variant)| {
        let Form::Remedy(remedy) = &variant.form else { return None };
        let keyed = remedy.key.and_then(named).or_else(|| {
            remedy.names.and_then(|pattern| named(pattern).or_else(|| variants.place(pattern.placeholder())))
        });
        let remedy = problems.weigh(place, remedy, variant.first);
        Some((place, keyed.or_else(|| across::problem_of(&remedy, &problems, &messages, &partition))?))
    });
    remedies.collect::<Vec<_>>().into_iter().for_each(|(remedy, problem)| _ = partition.join(problem, remedy));
    Groups { partition, templates, doubts }
}

/// The id that a variant shares with all others of its template or key.
pub fn family(variants: &Variants, place: usize, template: Option<&str>) -> Option<Id> {
    let variant = &variants.all[place];
    match &variant.form {
        Form::Wording(wording) => wording.key,
        _ => template.map(|template| Id::of_shape(template, variant.is_note)),
    }
}

fn templates(variants: &Variants) -> Vec<Option<String>> {
    let mut templates = vec![None; variants.all.len()];
    for of_notes in [false, true] {
        let shapes = variants.all.iter().enumerate().filter_map(|(place, variant)| match &variant.form {
            Form::Shape(text, _) if variant.is_note == of_notes => Some((place, Shape { text, failure: !of_notes })),
            _ => None,
        });
        let (places, shapes): (Vec<_>, Vec<_>) = shapes.unzip();
        for (place, template) in places.into_iter().zip(shape::templates(&shapes)) {
            templates[place] = Some(template);
        }
    }
    templates
}
