//! Takes one kernel from pointer form to flat form.
