//! Joins the modules of several units.
