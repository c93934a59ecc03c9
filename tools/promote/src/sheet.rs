//! The block's body as a list of pieces, so that one entry can change while all else in it stays as it was typed.

use crate::entry::{self, EVIDENCE, FIX, PATTERN};

const HEADING: &str = "## Lessons from repeated mistakes\n\n";

/// An entry, or a heading or anything else that a person put there.
#[derive(Clone)]
struct Piece {
    /// With the blank lines that follow it.
    text: String,
    /// The lesson's pattern.
    id: Option<String>,
}

#[derive(Clone)]
pub struct Sheet(Vec<Piece>);

impl Default for Sheet {
    fn default() -> Self {
        Self::parse(HEADING)
    }
}

impl Sheet {
    pub fn parse(body: &str) -> Self {
        let (mut pieces, mut after_blank) = (Vec::<Piece>::new(), false);
        for line in body.split_inclusive('\n') {
            let is_outer = line.starts_with(|c: char| !c.is_whitespace());
            let continues = [FIX, EVIDENCE].iter().any(|label| entry::value(line, label).is_some());
            let opens = after_blank || line.starts_with(['#', '-', '*', '+']) || entry::value(line, PATTERN).is_some();
            match pieces.last_mut() {
                Some(piece) if !is_outer || continues || !opens => piece.text.push_str(line),
                _ => pieces.push(Piece { text: line.to_owned(), id: None }),
            }
            after_blank = line.trim().is_empty();
        }
        Self(pieces)
    }

    /// Gives a lesson's id to the first piece without one that passes the test, and says whether there was one.
    pub fn claim(&mut self, id: &str, test: impl Fn(&str) -> bool) -> bool {
        let piece = self.0.iter_mut().find(|piece| piece.id.is_none() && test(&piece.text));
        piece.map(|piece| piece.id = Some(id.to_owned())).is_some()
    }

    /// The ids shown by entries that no lesson has claimed.
    pub fn unclaimed_ids(&self) -> Vec<String> {
        self.0
            .iter()
            .filter(|piece| piece.id.is_none())
            .filter_map(|piece| entry::id_in(&piece.text))
            .map(String::from)
            .collect()
    }

    pub fn get(&self, id: &str) -> Option<&str> {
        self.place(id).map(|place| self.0[place].text.trim_end())
    }

    /// Replaces a lesson's entry, or adds it at the end.
    pub fn put(&mut self, id: &str, entry: &str) {
        match self.place(id).map(|place| &mut self.0[place].text) {
            Some(text) => text.replace_range(..text.trim_end().len(), entry),
            None => self.0.push(Piece { text: format!("{entry}\n"), id: Some(id.to_owned()) }),
        }
    }

    pub fn remove(&mut self, id: &str) {
        self.0.retain(|piece| piece.id.as_deref() != Some(id));
    }

    /// Whether it holds nothing but Thrice's heading.
    pub fn is_blank(&self) -> bool {
        self.body().trim() == HEADING.trim()
    }

    pub fn body(&self) -> String {
        self.0.iter().map(|piece| piece.text.as_str()).collect()
    }

    fn place(&self, id: &str) -> Option<usize> {
        self.0.iter().position(|piece| piece.id.as_deref() == Some(id))
    }
}
