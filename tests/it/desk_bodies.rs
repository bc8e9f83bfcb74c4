//! How much of a request's body the desk reads, and for whom.
