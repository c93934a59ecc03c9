//! change_gate
