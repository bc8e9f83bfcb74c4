//! Working inside a draft at the desk, and sending it on.
