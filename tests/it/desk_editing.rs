//! Editors, where two people or a stale page meet.
