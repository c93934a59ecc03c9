//! task_due
