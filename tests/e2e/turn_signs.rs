//! turn_signs
