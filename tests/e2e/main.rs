//! End-to-end tests. Each runs the real tools in a scratch home folder.

// Clippy allows `unwrap` in tests, but not in the functions that they share.
#![allow(clippy::unwrap_used)]

mod agents;
mod change_gate;
mod cookbook;
mod counting;
mod daily_flush;
mod distill;
mod faults;
mod grouping;
mod hostile_input;
mod journal;
mod llm_critic;
mod logs;
mod notes;
mod promote;
mod promote_commands;
mod properties;
mod report;
mod report_send;
mod reviews;
mod shapes;
mod six_weeks;
mod stored_formats;
mod task_due;
mod task_list;
mod turn_signs;
mod walk;
