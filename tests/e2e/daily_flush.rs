//! daily_flush
