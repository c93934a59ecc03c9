//! report_send
