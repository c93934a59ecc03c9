//! task_list
