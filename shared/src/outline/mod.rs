//! Markdown as a flat list of [`Block`]s, each with its line: headings, list items, lines of prose, table rows, code.
//!
//! Front matter, comments and the blocks that Thrice or an agent's own machinery wrote are left out. What agents write
//! is seldom strict Markdown, so it is first tidied: a heading ends a fence that was never closed, `•` is a bullet,
//! drawn boxes lose their frames, and a `\n` that a shell failed to expand breaks the line.

mod tidy;

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The most lists and quotes that may stand inside one another.
const MAX_NESTING: usize = 64;

/// What a block is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// A heading, with its level from 1 to 6.
    Heading(u8),
    /// The first line of a list item, with the state of its checkbox if it has one.
    Item(Option<bool>),
    /// One line of a paragraph, or a further line of an item.
    #[default]
    Line,
    /// The cells of a table's header.
    Header(Vec<String>),
    /// The cells of a table's row, as many as its header has.
    Row(Vec<String>),
    /// A block of code. Its text keeps its line breaks.
    Code,
    /// A horizontal rule.
    Rule,
}

/// One piece of a document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// What it is.
    pub shape: Shape,
    /// Its words without markup, except that code spans keep their backticks. A row's cells are joined by ` | `.
    pub text: String,
    /// Its line, from 1.
    pub line: u64,
    /// How many lists it is in: 1 for a top-level item and for that item's further lines.
    pub depth: usize,
    /// How many bytes at the start of `text` reach to the end of a bold lead, as in `**Cause:** …` or `✅ **Title** …`.
    pub bold: usize,
    /// Whether it is a line that directly follows another line of the same paragraph or item.
    pub continues: bool,
    /// Whether it is in a block quote.
    pub quoted: bool,
    /// Whether it starts struck through.
    pub struck: bool,
}

/// The document's blocks, in order. An item with no words, such as an empty checkbox, has an empty `text`.
pub fn parse(document: &str) -> Result<Vec<Block>> {
    let tidy = tidy::Tidy::new(document);
    let mut builder = Builder::default();
    for (event, span) in Parser::new_ext(&tidy.text, Options::ENABLE_TABLES).into_offset_iter() {
        builder.take(event, span.clone(), &tidy);
        ensure!(
            builder.depth + builder.quotes <= MAX_NESTING,
            "line {}: lists and quotes are nested more than {MAX_NESTING} deep; flatten them",
            tidy.line_at(span.start)
        );
    }
    builder.close();
    Ok(builder.blocks)
}

/// The document with LF in place of CR, if most of its lines end in CR alone. A stray CR, as a pasted progress bar
/// leaves, starts no line in an editor, and so none here.
pub fn with_line_feeds(document: &str) -> Cow<'_, str> {
    let count = |byte| memchr::memchr_iter(byte, document.as_bytes()).count();
    let returns = count(b'\r');
    if returns > 0 && returns - document.matches("\r\n").count() > count(b'\n') {
        document.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        document.into()
    }
}

#[derive(Default)]
struct Builder {
    blocks: Vec<Block>,
    open: Option<Block>,
    cells: Vec<String>,
    depth: usize,
    quotes: usize,
    after_break: bool,
}

impl Builder {
    fn take(&mut self, event: Event<'_>, span: Range<usize>, tidy: &tidy::Tidy) {
        let line = || tidy.line_at(span.start);
        match event {
            Event::Start(Tag::Heading { level, .. }) => self.start(Shape::Heading(level as u8), line()),
            Event::Start(Tag::Item) => {
                self.depth += 1;
                self.start(Shape::Item(None), line());
            }
            Event::End(TagEnd::Item) => {
                self.close();
                self.depth -= 1;
            }
            Event::Start(Tag::BlockQuote(_)) => self.quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => self.quotes -= 1,
            Event::Start(Tag::CodeBlock(_)) => self.start(Shape::Code, line()),
            Event::Start(Tag::TableHead) => self.start(Shape::Header(Vec::new()), line()),
            Event::Start(Tag::TableRow) => self.start(Shape::Row(Vec::new()), line()),
            Event::End(TagEnd::TableCell) => {
                let cell = self.open.as_mut().map(|row| std::mem::take(&mut row.text)).unwrap_or_default();
                self.cells.push(without_marks(cell).0);
            }
            Event::Rule => {
                self.start(Shape::Rule, line());
                self.close();
            }
            Event::SoftBreak | Event::HardBreak => {
                self.close();
                self.after_break = true;
            }
            // `__init__` is a name, and not emphasis.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => {
                let source = &tidy.text[span.clone()];
                let is_name = source.starts_with('_') && !source.contains([' ', ':']);
                self.push(if is_name { "__" } else { "**" }, line);
            }
            // In `backup.* and cache.*` the stars are a file pattern's.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if tidy.text[..span.start].ends_with(['.', '/']) && tidy.text[span.start..].starts_with('*') =>
            {
                self.push("*", line)
            }
            Event::Text(text) => self.push(&text, line),
            Event::Code(code) => self.push(&format!("`{code}`"), line),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.push(" ", line),
            // In notes, `<name>` is a placeholder far more often than a tag.
            Event::InlineHtml(tag) if !tag.starts_with("<!--") => self.push(&tag, line),
            Event::End(
                TagEnd::Heading(_) | TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::TableHead | TagEnd::TableRow,
            ) => self.close(),
            _ => {}
        }
    }

    fn start(&mut self, shape: Shape, line: u64) {
        let continues = self.after_break && shape == Shape::Line;
        self.close();
        self.open = Some(Block { shape, line, continues, depth: self.depth, ..Block::default() });
    }

    fn push(&mut self, text: &str, line: impl Fn() -> u64) {
        if self.open.is_none() {
            self.start(Shape::Line, line());
        }
        if let Some(block) = &mut self.open {
            block.quoted = self.quotes > 0;
            block.text.push_str(text);
        }
    }

    fn close(&mut self) {
        self.after_break = false;
        let Some(mut block) = self.open.take() else { return };
        if let Shape::Item(checked) = &mut block.shape {
            let mut boxes = [("[ ]", false), ("[x]", true), ("[X]", true)].into_iter();
            if let Some((mark, done)) = boxes.find(|(mark, _)| block.text.starts_with(mark)) {
                *checked = Some(done);
                block.text.drain(..mark.len());
            }
        }
        match &mut block.shape {
            Shape::Header(cells) | Shape::Row(cells) => {
                *cells = std::mem::take(&mut self.cells);
                block.text = cells.join(" | ");
            }
            Shape::Code => block.text.truncate(block.text.trim_end().len()),
            _ => {
                block.struck = block.text.trim_start_matches([' ', '*']).starts_with("~~");
                (block.text, block.bold) = without_marks(block.text);
            }
        }
        if block.shape != Shape::Line || !block.text.is_empty() {
            self.blocks.push(block);
        }
    }
}

/// The text without `**` and `~~`, and where its bold lead ends. The parser cannot be left to do this: CommonMark sees
/// no emphasis in `**问题：**内容`, and its strikethrough would eat the tildes of `14:00~14:30, 15:00~15:30`.
fn without_marks(text: String) -> (String, usize) {
    if memchr::memchr2(b'*', b'~', text.as_bytes()).is_none() && text.trim().len() == text.len() {
        return (text, 0);
    }
    let (mut plain, mut stars) = (String::with_capacity(text.len()), Vec::new());
    for (index, part) in text.split_inclusive('`').enumerate() {
        if index % 2 == 1 {
            plain.push_str(part);
            continue;
        }
        for (index, piece) in part.replace("~~", "").split("**").enumerate() {
            stars.extend((index > 0).then_some(plain.len()));
            plain.push_str(if plain.is_empty() { piece.trim_start() } else { piece });
        }
    }
    plain.truncate(plain.trim_end().len());
    let bold = match stars[..] {
        [open, close, ..] if !plain[..open.min(plain.len())].contains(char::is_alphabetic) => close.min(plain.len()),
        _ => 0,
    };
    (plain, bold)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(document: &str) -> Vec<String> {
        parse(document).unwrap().iter().map(|block| format!("{} {} {}", block.line, block.depth, block.text)).collect()
    }

    #[test]
    fn blocks_keep_their_lines_depths_and_code_spans() {
        let document = "---\na: b\n---\n# T\n- [x] **Fix:** `a**b`\n  more\n  - in <!-- c -->\n\n|a|b|\n|-|-|\n|1|\n";
        assert_eq!(lines(document), ["4 0 T", "5 1 Fix: `a**b`", "6 1 more", "7 2 in", "9 0 a | b", "11 0 1 | "]);
        let item = &parse(document).unwrap()[1];
        assert_eq!((&item.shape, &item.text[..item.bold]), (&Shape::Item(Some(true)), "Fix:"));
    }

    #[test]
    fn a_heading_ends_an_unclosed_fence_even_if_another_fence_follows() {
        assert_eq!(lines("```json\n{\n\n## A\n- b\n"), ["1 0 {", "4 0 A", "5 1 b"]);
        assert_eq!(lines("```json\n{\n## A\n```sh\nls\n```\n"), ["1 0 {", "3 0 A", "4 0 ls"]);
        assert_eq!(lines("```\n## A\n```\n"), ["1 0 ## A"]);
    }

    #[test]
    fn marked_blocks_and_comments_are_left_out() {
        let ours = crate::block::Block("report").write("a\n", "```\n- b").unwrap();
        assert_eq!(lines(&format!("{ours}<!-- c\n\nd --> e\n<!-- never closed\nf")), ["1 0 a", "9 0 e", "11 0 f"]);
    }

    #[test]
    fn drawn_boxes_and_unexpanded_line_breaks_become_blocks() {
        assert_eq!(lines("╭──╮\n│ **A**\n│ \u{3000}• b │\n╰──╯"), ["2 0 A", "3 1 b"]);
        assert_eq!(lines("## A\\n- b in C:\\new"), ["1 0 A", "1 1 b in C:\\new"]);
    }

    #[test]
    fn endless_nesting_is_refused() {
        assert!(parse(&"> ".repeat(10_000)).unwrap_err().to_string().contains("line 1"));
    }
}
