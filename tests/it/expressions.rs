//! Expressions mean what the CEL specification and the manual say.
