//! A checklist's flat outline as a tree: headings hold what follows them, and list items what is indented.

use std::iter::Peekable;

use anyhow::Result;
use shared::outline::{self, Block, Shape};

/// Ranks above those of headings. A node holds the following ones of a higher rank.
const LEAD_IN: usize = 7;
const CONTENT: usize = 8;

#[derive(Debug, Default)]
pub struct Node {
    pub block: Block,
    /// How it was written.
    pub source: String,
    /// For a table's row, the names of the columns.
    pub columns: Vec<String>,
    pub children: Vec<Node>,
    rank: usize,
}

impl Node {
    /// A heading, or a line that stands for one: all in bold, or ending in a colon above a list.
    pub fn is_section(&self) -> bool {
        self.rank <= LEAD_IN
    }

    pub fn is_lead_in(&self) -> bool {
        self.rank == LEAD_IN
    }

    /// The file itself, or a first-level heading.
    pub fn is_top(&self) -> bool {
        self.rank <= 1
    }
}

pub fn parse(document: &str) -> Result<Node> {
    let lines: Vec<&str> = document.lines().collect();
    let mut blocks = outline::parse(document)?.into_iter().filter(|block| !is_comment(block)).peekable();
    let (mut nodes, mut header) = (Vec::new(), Vec::new());
    while let Some(block) = blocks.next() {
        let written = lines.get((block.line as usize).saturating_sub(1)).map_or("", |line| line.trim_end());
        let source = match &block.shape {
            Shape::Code => format!("```\n{}\n```", block.text),
            Shape::Header(cells) => {
                header.clone_from(cells);
                format!("{written}\n|{}", "---|".repeat(cells.len()))
            }
            _ => written.to_owned(),
        };
        let columns = if matches!(block.shape, Shape::Row(_)) { header.clone() } else { Vec::new() };
        nodes.push(Node { rank: rank(&block, blocks.peek()), block, source, columns, children: Vec::new() });
    }
    Ok(adopt(Node::default(), &mut nodes.into_iter().peekable()))
}

/// OpenClaw's own template uses `# ` for comments, and people put it before a task to switch that off.
fn is_comment(block: &Block) -> bool {
    match block.shape {
        Shape::Heading(1) => block.text.ends_with(['.', '。']) || block.text.starts_with(['-', '*', '#']),
        Shape::Rule => true,
        _ => false,
    }
}

fn rank(block: &Block, next: Option<&Block>) -> usize {
    let opens_list = block.text.ends_with([':', '：']) && next.is_some_and(|next| matches!(next.shape, Shape::Item(_)));
    let is_bold = block.bold == block.text.len() && next.is_some_and(|next| !matches!(next.shape, Shape::Heading(_)));
    match block.shape {
        Shape::Heading(level) => level.into(),
        Shape::Line if block.depth == 0 && !block.quoted && (opens_list || is_bold) => LEAD_IN,
        Shape::Item(_) => CONTENT + block.depth.saturating_sub(1),
        _ => CONTENT + block.depth,
    }
}

fn adopt(mut parent: Node, rest: &mut Peekable<impl Iterator<Item = Node>>) -> Node {
    let is_item = |node: &Node| matches!(node.block.shape, Shape::Item(_));
    while let Some(child) = rest.next_if(|next| {
        let list_ended = parent.is_lead_in() && parent.children.last().is_some_and(is_item) && !is_item(next);
        next.rank > parent.rank && !list_ended
    }) {
        parent.children.push(adopt(child, rest));
    }
    parent
}
